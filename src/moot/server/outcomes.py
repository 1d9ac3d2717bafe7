"""Store an outcome, and suspend the certificate that it contradicts. Every call here blocks on the database."""

from dataclasses import dataclass

from moot.profile.watch import find_breach
from moot.server.profiles import parsed
from moot.store.panel_states import PanelStates
from moot.store.panels import Accept, Outcome, Panels


@dataclass(frozen=True)
class Outcomes:
    panels: Panels
    states: PanelStates

    def add(self, key_id: str, request_id: str, outcome: Outcome | None, reviewed: bool | None = None) -> None:
        """The test reads after the outcome is committed, so of two replicas at least one sees both their outcomes."""
        accept = self.panels.set_outcome(key_id, request_id, outcome, reviewed=reviewed)
        if accept and (reviewed or (outcome and outcome.wrong)):
            self._test(key_id, accept)

    def _test(self, key_id: str, accept: Accept) -> None:
        state = self.states.state(key_id, accept.panel)
        if accept.certificate in dict(state.suspended):
            return
        for only_drawn in (False, True):
            accepts = self.panels.around(key_id, accept, only_drawn=only_drawn)
            if breach := find_breach([each.report for each in accepts], accept.max_error, only_drawn=only_drawn):
                self._suspend(key_id, accept, state.profile, breach.reason, accepts[breach.start].created)
                return

    def _suspend(self, key_id: str, accept: Accept, in_use: str | None, reason: str, shifted: float) -> None:
        """The panel's other certificates rest on the same traffic, which has changed, so they fall with it."""
        others = (in_use, *self.states.spares(key_id, accept.panel))
        ids = {id for profile in others if profile and (id := parsed(profile).certificate_id)} - {accept.certificate}
        self.states.suspend(key_id, accept.panel, [accept.certificate], reason, shifted)
        self.states.suspend(key_id, accept.panel, ids, f"under another of this panel's profiles, {reason}", shifted)
