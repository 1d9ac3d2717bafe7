"""Score a discussion, and say what keeps it from resolving."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from moot.deliberation import objections
from moot.deliberation.camps import Meanings
from moot.deliberation.markup import tags_in
from moot.deliberation.standing import (
    MAY_BE_QUOTED,
    Stand,
    account_of,
    agent_of,
    find_stands,
    ignored_bylines,
    is_in_time,
    thread_relevance,
)
from moot.deliberation.substance import draws_on, emptiness
from moot.errors import UsageError
from moot.types.discussion import Camp, Convergence, ConvergenceComponents, Dissent, Post, Signal, Thresholds

RELEVANT_THREAD = 0.15
MAX_SYNTHESES = 2_000
MOST_NAMED = 5


@dataclass(frozen=True)
class Assessor:
    question: str
    meanings: Meanings
    thresholds: Thresholds
    since: datetime | None = None
    relays: Collection[str] = ()
    """The accounts whose bylines are believed."""
    needs_review: bool = False

    def assess(self, posts: Sequence[Post], gaps: Mapping[str, str] | None = None) -> Convergence:
        """`posts` are in the order in which they were written. `gaps` say, by code, what their source leaves out."""
        relays = {name.strip().casefold() for name in self.relays}
        agents = [agent_of(post, relays) for post in posts]
        relevance = thread_relevance(posts, self.question)
        stands = find_stands(posts, agents, self.question, self.since, relevance, self.meanings)
        standing = [stand for stand in stands if stand.reason is None]
        camps = self._camps([stand for stand in standing if stand.tagged.tag == "consensus"])
        leading = camps[0] if camps else []
        synthesis = leading[0].tagged.text if leading else None
        dissent = [
            self._objection(stand, stands, posts, agents, synthesis)
            for stand in standing
            if stand.tagged.tag == "dissent"
        ]
        for stand in (stand for camp in camps[1:] for stand in camp):
            stand.reason = "it is not in the leading camp"
            dissent.append(
                Dissent(agent=stand.agent, text=stand.tagged.text, discussion=_number(stand), kind="other_camp")
            )
        lead = _camp(leading) if leading else Camp(synthesis="", agents=(), channels=(), weight=0)
        active = {post.thread for post in posts if is_in_time(post, self.since)}
        threads = sum(relevance[thread] > RELEVANT_THREAD for thread in active)
        components = self._components(lead, threads)
        missing = dict(gaps or {}) | dict(_unclear(stands)) | dict(self._missing(lead, camps, dissent, posts))
        ignored = ignored_bylines(posts, agents)
        return Convergence(
            question=self.question,
            score=round(sum(components.model_dump().values())),
            components=components,
            resolved=not missing,
            missing=tuple(missing.values()),
            missing_codes=tuple(missing),
            notes=tuple(_notes(posts, ignored, relays)),
            ignored_bylines=ignored,
            synthesis=synthesis,
            draws_on=draws_on(synthesis, self.question, _passages(posts, leading[0])) if synthesis else None,
            signal_count=len(leading),
            weighted_score=lead.weight,
            channels=lead.channels,
            agents=lead.agents,
            total_relevant_discussions=threads,
            camps=tuple(map(_camp, camps)),
            dissent=tuple(dissent),
            signals=tuple(_signal(stand, relevance) for stand in stands),
        )

    def _camps(self, stands: Sequence[Stand]) -> list[list[Stand]]:
        by_text: dict[str, list[Stand]] = defaultdict(list)
        for stand in stands:
            by_text[stand.tagged.text].append(stand)
        if len(by_text) > MAX_SYNTHESES:
            raise UsageError(f"{len(by_text):,} different syntheses stand; the limit is {MAX_SYNTHESES:,}")
        weights = {text: sum(stand.weight for stand in group) for text, group in by_text.items()}
        # An empty synthesis agrees with anything, and so must not lead or swell a camp of real ones.
        empty = {text: weights.pop(text) for text in by_text if emptiness(text, self.question)}
        groups = self.meanings.camps(weights) + self.meanings.camps(empty)
        camps = [[stand for text in group for stand in by_text[text]] for group in groups]
        return sorted(camps, key=lambda camp: (-len(camp), -_camp(camp).weight, camp[0].tagged.text))

    def _objection(
        self, stand: Stand, stands: Sequence[Stand], posts: Sequence[Post], agents: Sequence[str], synthesis: str | None
    ) -> Dissent:
        """An objection that is only repeated stays answered."""
        dissenting = {each.at: each for each in stands if each.tagged.tag == "dissent"}
        background = f"{self.question} {synthesis or ''}"

        def was_answered(raised: Stand) -> bool:
            later = [
                posts[at]
                for at in range(raised.at + 1, len(posts))
                if agents[at] != stand.agent and at not in dissenting and objections.is_later(posts[at], raised.post)
            ]
            return objections.is_answered(stand.tagged.text, stand.agent, raised.post, later, background, self.meanings)

        answered = any(
            was_answered(each)
            for each in dissenting.values()
            if each.agent == stand.agent
            and is_in_time(each.post, self.since)
            and objections.is_repeat(stand.tagged.text, each.tagged.text)
        )
        return Dissent(
            agent=stand.agent, text=stand.tagged.text, discussion=_number(stand), kind="objection", answered=answered
        )

    def _components(self, lead: Camp, threads: int) -> ConvergenceComponents:
        limits = self.thresholds
        return ConvergenceComponents(
            signal_strength=round(40 * min(lead.weight / limits.min_agents, 1), 2),
            channel_diversity=round(20 * min(len(lead.channels) / limits.min_channels, 1), 2),
            agent_diversity=round(20 * min(len(lead.agents) / limits.min_agents, 1), 2),
            activity=round(20 * min(threads / limits.min_threads, 1), 2),
        )

    def _missing(
        self, lead: Camp, camps: Sequence[Sequence[Stand]], dissent: Sequence[Dissent], posts: Sequence[Post]
    ) -> Iterator[tuple[str, str]]:
        limits, count = self.thresholds, len(lead.agents)
        if not count:
            yield "no_signal", "No [CONSENSUS] signal stands."
        else:
            if count < limits.min_agents:
                yield "few_agents", f"The leading camp has {count} of the {limits.min_agents} agents needed."
            if len(lead.channels) < limits.min_channels:
                yield (
                    "few_channels",
                    f"The leading camp has {len(lead.channels)} of the {limits.min_channels} channels needed.",
                )
            if lead.weight / count < limits.min_confidence - 1e-9:
                yield (
                    "low_confidence",
                    f"Its mean confidence is {lead.weight / count:.0%}, and {limits.min_confidence:.0%} is needed.",
                )
            if count <= limits.majority * (everyone := count + len(dissent)):
                yield (
                    "no_majority",
                    f"It holds {count} of the {everyone} standing signals and dissents, and a majority of more than "
                    f"{limits.majority:.0%} is needed.",
                )
            elif len(camps) > 1 and len(camps[1]) == count:
                yield "tie", "Two camps are tied."
            if fault := emptiness(lead.synthesis, self.question):
                yield "empty_synthesis", f"The synthesis {fault}."
            reviewed = (post.reviews for post in reversed(posts) if post.reviews)
            if self.needs_review and not any(self.meanings.agree(text, lead.synthesis) for text in reviewed):
                yield "unchallenged", "The contrarian has not had its say on the leading synthesis."
        if unanswered := dict.fromkeys(each.agent for each in dissent if each.answered is False):
            yield "unanswered_dissent", f"No later post has answered the dissent of {', '.join(unanswered)}."


def _unclear(stands: Sequence[Stand]) -> Iterator[tuple[str, str]]:
    """A tag that may be a quotation may also be a rival's signal, so leaving it out does not settle the matter."""
    if agents := list(dict.fromkeys(stand.agent for stand in stands if stand.reason == MAY_BE_QUOTED)):
        yield (
            "markdown_lost",
            f"A tag by {_some_of(agents)} may be a quotation, which `bodyText` does not mark. Export `body`.",
        )


def _notes(posts: Sequence[Post], ignored: Mapping[str, int], relays: Collection[str]) -> Iterator[str]:
    if ignored:
        yield _note_on_bylines(ignored, relays)
    if empty := [post for post in posts if post.author and not post.body]:
        authors = list(dict.fromkeys(map(account_of, empty)))
        yield f"{len(empty):,} of the posts had an empty body, by {_some_of(authors)}."


def _note_on_bylines(ignored: Mapping[str, int], relays: Collection[str]) -> str:
    accounts, posts = list(ignored), sum(ignored.values())
    flag = shlex.quote(",".join([*sorted(relays), *accounts[:MOST_NAMED]]))
    return (
        f"Ignored the byline of {posts:,} {'post' if posts == 1 else 'posts'} by {_some_of(accounts)}: an account is "
        f"one agent. If you trust it to post for others, give --relays {flag} "
        "(`relays` in Python or a request)."
    )


def _some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _number(stand: Stand) -> int | str:
    thread = stand.post.thread
    return int(thread) if thread.isdecimal() and len(thread) < 16 else thread


def _camp(stands: Sequence[Stand]) -> Camp:
    return Camp(
        synthesis=stands[0].tagged.text,
        agents=tuple(sorted(stand.agent for stand in stands)),
        channels=tuple(sorted({stand.post.channel.casefold() for stand in stands if stand.post.channel})),
        weight=round(sum(stand.weight for stand in stands), 1),
    )


def _passages(posts: Sequence[Post], signal: Stand) -> Iterator[str]:
    """The paragraphs written before a signal, apart from other signals, which would only repeat it."""
    for post in posts[: signal.at]:
        yield from (paragraph for paragraph in post.body.split("\n\n") if not tags_in(paragraph))


def _signal(stand: Stand, relevance: dict[str, float]) -> Signal:
    tagged, post = stand.tagged, stand.post
    return Signal(
        tag=tagged.tag,
        synthesis=tagged.text,
        confidence=tagged.confidence,
        weight=stand.weight,
        agent=stand.agent,
        channel=post.channel,
        discussion=_number(stand),
        refs=tagged.refs,
        unknown_refs=tuple(ref for ref in tagged.refs if str(ref) not in relevance),
        relevance=round(relevance[post.thread], 2),
        created=post.created,
        in_opening_post=post.opens_thread and post.frame is None,
        counted=stand.reason is None and tagged.tag == "consensus",
        reason=stand.reason or ("it is a dissent" if tagged.tag == "dissent" else None),
    )
