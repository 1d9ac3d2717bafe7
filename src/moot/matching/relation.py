from enum import Enum


class Relation(Enum):
    SAME = "same"
    CONFLICT = "conflict"
    """They cannot both be the answer, so whatever matches both of them belongs with neither."""
    APART = "apart"
    """Not shown to be the same."""
    DOUBTFUL = "doubtful"
    """The entailment model found neither agreement nor contradiction."""
    UNSURE = "unsure"
    """Rules cannot tell; a model may."""
