"""A progress bar that leaves nothing in the saved notebook."""

from collections.abc import Collection, Iterator
from typing import TypeVar

from IPython import display

_Item = TypeVar("_Item")


def progress(items: Collection[_Item]) -> Iterator[_Item]:
    """Yield `items` under a progress bar, which clears the cell's output when it is done.

    For an example see :doc:`/book/beyond/13-natural-data`.

    :returns: An iterator over the same items.
    """
    for done, item in enumerate(items):
        bar = f'<progress value="{done}" max="{len(items)}"></progress> {done} of {len(items)}'
        display.clear_output(wait=True)
        display.publish_display_data({"text/html": bar}, {"progress": True})
        yield item
    display.clear_output()
