"""What measuring one pack on one kind of label gives."""

from dataclasses import dataclass, field

from signwire_train.archive.labels import Label
from signwire_train.evaluation.measure import Measure


@dataclass(frozen=True)
class Error:
    label: Label
    read: str
    # Empty if nothing was shown.
    confidence: str
    # A wrong caption that was shown is worse than silence, and a sure one worst.
    harm: float


@dataclass
class Findings:
    measures: list[Measure] = field(default_factory=list)
    errors: list[Error] = field(default_factory=list)
