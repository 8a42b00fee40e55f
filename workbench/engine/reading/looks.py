"""How a sheet's column is shown, which is how Excel spells it in a CSV file."""

import re
from dataclasses import dataclass


@dataclass
class Look:
    scale: int = 0
    """The decimal places of the number itself: 5% has two."""
    is_fixed: bool = False
    """Whether its numbers are written out, however large or small."""
    has_exponent: bool = False
    has_time: bool = False
    is_text: bool = False

    def take(self, format: str) -> None:
        """The number format of one of its cells."""
        if fixed := re.fullmatch(r"[^.%E]*0(?:\.(0+))?[^0#%E,.]*(%?)[^0#%E,]*", format):
            self.is_fixed, self.scale = True, max(self.scale, len(fixed[1] or "") + 2 * len(fixed[2]))
        self.has_exponent |= bool(re.search("(?i)[0#]E[-+]", format))
        self.has_time |= bool(re.search("(?i)[yd].*h|h.*[yd]", format))
        self.is_text |= format == "@"
