"""Why a result is as it is: a sentence for people, and a stable code for programs."""

from typing import Literal, NamedTuple

ReasonCode = Literal[
    # The count
    "too_few_votes",
    "tie",
    "copied_text",
    "low_confidence",
    "single_agent",
    "not_independent",
    "moderate_confidence",
    "disputed_recall",
    "agreement",
    "word_overlap",
    "outweighed",
    "echoes_discounted",
    "silent_seats",
    "cancelled_seats",
    "prior_confidence",
    # Parts and pools
    "disputed_parts",
    "part_left_out",
    "assembled",
    "pool_split",
    "pool_spread",
    "other_scale",
    # Work, and checks of the user's own
    "most_central",
    "only_near",
    "faulty_work",
    "check_passed",
    "check_failed",
    "check_overruled",
    "check_undecided",
    "unchecked",
    # Points
    "points",
    "disputed_points",
    "long_text",
    "two_terms",
    # Matching
    "unsettled_matches",
    "chat_failed",
    # Profiles
    "certified",
    "bound_not_earned",
    "certificate_suspended",
    "not_covered",
    "under_certified_confidence",
    "method_changed",
    "unknown_signals",
    "settings_changed",
    "new_agents",
    "stopped_early",
    "estimated_weights",
    "estimated_confidence",
    "calibrated_confidence",
    # The judge, and checks
    "judge_agreed",
    "judge_decided",
    "judge_inconsistent",
    "judge_failed",
    "wrong_by_calculation",
    "stated_doubt",
    "reservation",
    "may_be_an_error",
    "unseconded_claims",
    "chat_doubts",
    # The gate
    "gate_passed",
    "gate_vetoed",
    "gate_silent_seat",
    "gate_undecided",
    "gate_other_winner",
    "gate_not_independent",
    "gate_finding",
    "gate_refuted",
    "gate_not_certified",
    "gate_too_risky",
]


class Reason(NamedTuple):
    code: ReasonCode
    text: str
