"""Make a panel's seats from what the user gave."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from moot.errors import UsageError
from moot.types.base import MAX_ANSWERS
from moot.types.seat import Seat

SeatLike = Seat | Mapping[str, Any] | str | Callable[..., Any]
"""A seat, its fields, a model's name, or a function."""


def as_seat(seat: SeatLike, id: str | None = None) -> Seat:
    if isinstance(seat, Seat):
        return seat.model_copy(update={"id": id}) if id else seat
    if isinstance(seat, Mapping):
        return Seat(**{"id": seat.get("model"), **seat, **({"id": id} if id else {})})
    if isinstance(seat, str):
        return Seat(id=id or seat, model=seat)
    return Seat(id=id or getattr(seat, "__name__", type(seat).__name__), function=seat)


def weighted(seats: Sequence[Seat], weights: Mapping[str, float]) -> tuple[Seat, ...]:
    if unknown := sorted(weights.keys() - {seat.id for seat in seats}):
        raise UsageError(
            f"{unknown[0]!r} is not a seat; the seats are {', '.join(seat.id for seat in seats)}", field="weights"
        )
    return tuple(Seat(**{**dict(seat), "weight": weights[seat.id]}) if seat.id in weights else seat for seat in seats)


def agent_ids_of(seat: Seat) -> list[str]:
    """One id for each of the seat's samples."""
    return [seat.id] if seat.samples == 1 else [f"{seat.id}#{n + 1}" for n in range(seat.samples)]


def check_seats(seats: Sequence[Seat]) -> None:
    names = [name for seat in seats for name in agent_ids_of(seat)] + [seat.id for seat in seats if seat.samples > 1]
    if not 1 <= len(names) <= MAX_ANSWERS:
        raise UsageError(f"a panel takes from 1 to {MAX_ANSWERS:,} seats, samples included, not {len(names):,}")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"seat {repeated[0]}: is listed twice; give each seat its own id, or use `samples`")
