"""The groups whose results are asked of an aggregate's states."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.engine.frames.numbering import Codes, grown


@dataclass(frozen=True)
class Outcome:
    groups: int
    tally: NDArray
    """The state that has the number of values in each group."""
    order: Codes | None = None
    """The groups that are wanted, or else all."""

    def of(self, state: NDArray) -> NDArray:
        """A copy of their part of a state, which may go on changing."""
        state = grown(state, self.groups)[: self.groups]
        return state.copy() if self.order is None else state.take(self.order, mode="wrap")

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return self.of(self.tally).astype(np.int64, copy=False)

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        return self.counts > 0
