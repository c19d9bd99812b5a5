"""A handout's reading and hours, once the lecturer has dropped or added problems."""

import re

from . import sets, syllabus
from .sets import ProblemSet

_HOURS = {"two": 2, "four": 4, "five": 5}


def _lectures(problem_set: ProblemSet) -> set[str]:
    return {lecture for problem in problem_set.problems for lecture in problem.needs}


def _reading(lectures: set[str], stated: str) -> str:
    """Their chapters, up to the last that the whole set names."""
    texts = "\n".join(syllabus.LECTURES[lecture].read_text("utf-8") for lecture in lectures)
    files = " ".join(re.findall(r"(?m)^Chapters:(.*)", texts))
    furthest = max(map(int, re.findall(r"\d+", stated)))
    chapters = {int(number) for number in re.findall(r"\b\d\d", files)}
    *others, last = (str(chapter) for chapter in sorted(chapters) if chapter <= furthest)
    return f"Chapters {', '.join(others)} and {last}" if others else f"Chapter {last}"


def restated(opening: str, problem_set: ProblemSet) -> str:
    """The hours follow the points, and the reading follows the lectures that are still needed."""
    whole = sets.load(problem_set.name, problem_set.year)
    now, before = (each.automatic_points + each.hand_points for each in (problem_set, whole))
    if now != before and (stated := re.search(r"Allow (?:about )?(\w+) hours", opening)):
        hours = max(1, round(2 * _HOURS[stated[1]] * now / before)) / 2
        opening = opening.replace(stated[0], f"Allow about {hours:g} hour{'s' * (hours != 1)}")
    covered = re.search(r"(This set covers|This lab goes with) .*?\. (?=Allow)", opening)
    if covered and (lectures := _lectures(problem_set)) != _lectures(whole):
        reading = f"{covered[1]} {_reading(lectures, covered[0])}. " if lectures else ""
        opening = opening.replace(covered[0], reading)
    return opening
