"""Stored profiles, and the suspensions that apply to them."""

from functools import lru_cache

from moot.store.panel_states import Suspended
from moot.types.profile import Profile


@lru_cache(maxsize=256)
def parsed(profile: str) -> Profile:
    return Profile.from_json(profile)


def with_suspension(profile: Profile | None, suspended: Suspended) -> Profile | None:
    """The profile, marked as suspended if its certificate is among those that are."""
    if profile and suspended and (reason := dict(suspended).get(profile.certificate_id or "")):
        return profile.suspend(reason)
    return profile


def is_suspended(profile: Profile | None) -> bool:
    return bool(profile and profile.certificate and profile.certificate.suspended)
