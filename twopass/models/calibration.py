"""The share of the items that survived, against the band that was expected."""

from typing import Literal, Self

from pydantic import BaseModel

_FEWEST_CALIBRATED = 8

Side = Literal["within", "above", "below", "skipped"]


class Calibration(BaseModel):
    """Outside the band with `second_look` set, the judge was asked again and stood by its answer."""

    survival: float
    band: tuple[float, float] | None
    verdict: Side
    second_look: bool

    @classmethod
    def of(cls, band: tuple[float, float] | None, survivors: int, items: int, second_look: bool = False) -> Self:
        survival = survivors / items if items else 1.0
        if band is None or items < _FEWEST_CALIBRATED:
            return cls(survival=survival, band=band, verdict="skipped", second_look=second_look)
        side: Side = "below" if survival < band[0] else "above" if survival > band[1] else "within"
        return cls(survival=survival, band=band, verdict=side, second_look=second_look)

    @property
    def percentages(self) -> list[str]:
        """Survival and the band's ends, with as many decimals as it takes to tell survival from an end."""
        ends = self.band or ()
        is_clear = (
            all(f"{self.survival:.{n}%}" != f"{end:.{n}%}" for end in ends if end != self.survival) for n in range(9)
        )
        decimals = next((n for n, is_so in enumerate(is_clear) if is_so), 0)
        return [f"{self.survival:.{decimals}%}", *(f"{100 * end:g}%" for end in ends)]
