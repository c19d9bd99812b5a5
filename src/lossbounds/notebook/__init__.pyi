from .._progress import progress as progress
from ._answers import check as check
from ._counterexamples import assert_counterexample as assert_counterexample
from ._counterexamples import check_counterexample as check_counterexample
from ._curves import curves as curves
from ._diagrams import arrow as arrow
from ._diagrams import box as box
from ._diagrams import diagram as diagram
from ._figures import COLORS as COLORS
from ._figures import setup as setup
from ._figures import slider as slider
from ._sealed import check_sealed as check_sealed
from ._tables import table as table

__all__: list[str]
