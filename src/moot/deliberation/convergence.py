"""Score a discussion, and say what keeps it from resolving."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations

from moot.deliberation import objections
from moot.deliberation.camps import Grouper
from moot.deliberation.retractions import TAKEN_BACK, take_back
from moot.deliberation.sources import origin_of
from moot.deliberation.standing import (
    MAY_BE_QUOTED,
    Stand,
    account_of,
    agent_of,
    find_stands,
    ignored_bylines,
    is_in_time,
    is_near_the_question,
    number_of,
    thread_relevance,
)
from moot.deliberation.substance import why_empty
from moot.errors import UsageError
from moot.types.deliberation import FIRST_SIGNAL_FRAME, Setup
from moot.types.discussion import (
    MOST_POINTS,
    Camp,
    Convergence,
    ConvergenceComponents,
    Dissent,
    Post,
    Signal,
    Thresholds,
)

RELEVANT_THREAD = 0.15
MAX_SYNTHESES = 2_000
MOST_NAMED = 5


@dataclass(frozen=True)
class Assessor:
    grouper: Grouper
    thresholds: Thresholds
    since: datetime | None = None
    relays: Collection[str] = ()
    """The accounts whose bylines are believed."""
    setup: Setup | None = None
    """Where the posts are those of a deliberation."""

    @property
    def question(self) -> str:
        return self.grouper.meanings.question

    @property
    def _believed(self) -> set[str]:
        return {name.strip().casefold() for name in self.relays}

    def agents_of(self, posts: Sequence[Post]) -> list[str]:
        believed = self._believed
        return [agent_of(post, believed) for post in posts]

    def assess(self, posts: Sequence[Post], gaps: Mapping[str, str] | None = None) -> Convergence:
        """`posts` are in the order in which they were written. `gaps` say, by code, what their source leaves out."""
        agents = self.agents_of(posts)
        relevance = thread_relevance(posts, self.question)
        stands = find_stands(posts, agents, self.since, relevance, self.grouper)
        take_back(stands, posts, agents, self.grouper.meanings)
        standing = [stand for stand in stands if stand.reason is None]
        camps = self._camps([stand for stand in standing if stand.tagged.tag == "consensus"])
        leading = camps[0] if camps else []
        synthesis = leading[0].tagged.text if leading else None
        dissent = [
            self._objection(stand, stands, posts, agents, leading)
            for stand in standing
            if stand.tagged.tag == "dissent"
        ]
        for stand in (stand for camp in camps[1:] for stand in camp):
            stand.reason = "it is not in the leading camp"
            dissent.append(
                Dissent(agent=stand.agent, text=stand.tagged.text, discussion=number_of(stand.post), kind="other_camp")
            )
        lead = _camp(leading) if leading else Camp(synthesis="", agents=(), channels=(), weight=0)
        active = {post.thread for post in posts if is_in_time(post, self.since)}
        threads = sum(relevance[thread] > RELEVANT_THREAD for thread in active)
        components = self._components(lead, threads)
        missing = dict(gaps or {}) | dict(_unclear(stands)) | dict(self._missing(camps, dissent, stands, posts))
        ignored = ignored_bylines(posts, agents)
        origin = origin_of(synthesis, self.question, stands, posts, agents) if synthesis else None
        camp_of = {id(stand): index for index, camp in enumerate(camps) for stand in camp}
        return Convergence(
            question=self.question,
            score=round(sum(components.model_dump().values())),
            components=components,
            resolved=not missing,
            missing=tuple(missing.values()),
            missing_codes=tuple(missing),
            notes=(*_notes(posts, ignored, self._believed), *self.grouper.notes),
            ignored_bylines=ignored,
            synthesis=synthesis,
            draws_on=origin.draws_on if origin else None,
            sources=origin.sources if origin else (),
            signal_count=len(leading),
            weighted_score=lead.weight,
            channels=lead.channels,
            agents=lead.agents,
            total_relevant_discussions=threads,
            camps=tuple(map(_camp, camps)),
            dissent=tuple(dissent),
            signals=tuple(_signal(stand, relevance, camp_of.get(id(stand))) for stand in stands),
        )

    def _camps(self, stands: Sequence[Stand]) -> list[list[Stand]]:
        by_text: dict[str, list[Stand]] = defaultdict(list)
        for stand in stands:
            by_text[stand.tagged.text].append(stand)
        if len(by_text) > MAX_SYNTHESES:
            raise UsageError(f"{len(by_text):,} different syntheses stand; the limit is {MAX_SYNTHESES:,}")
        weights = {text: sum(stand.weight for stand in group) for text, group in by_text.items()}
        # An empty synthesis agrees with anything, and so must not lead or swell a camp of real ones.
        empty = [text for text in by_text if why_empty(text, self.grouper.meanings)]
        real = {text: weight for text, weight in weights.items() if text not in empty}
        groups = self.grouper.camps(real, _told_apart(stands)) + [[text] for text in empty]
        camps = [[stand for text in group for stand in by_text[text]] for group in groups]
        return sorted(camps, key=lambda camp: (-len(camp), -_camp(camp).weight, camp[0].tagged.text))

    def _objection(
        self,
        stand: Stand,
        stands: Sequence[Stand],
        posts: Sequence[Post],
        agents: Sequence[str],
        leading: Sequence[Stand],
    ) -> Dissent:
        """An objection that is only repeated stays answered."""
        dissents = [each for each in stands if each.tagged.tag == "dissent"]
        raised = [
            each
            for each in dissents
            if each.agent == stand.agent
            and each.at <= stand.at
            and is_in_time(each.post, self.since)
            and objections.is_repeat(stand.tagged.text, each.tagged.text)
        ]
        # A seat's reply may both rule on one objection and raise another.
        objecting = {each.at for each in dissents if each.post.positions is None}
        replies = [
            objections.Reply(agents[at], posts[at])
            for at in range(raised[0].at + 1, len(posts))
            if agents[at] != stand.agent and at not in objecting
        ]
        by = objections.who_answered(raised, replies, self.grouper.meanings)
        by = by or objections.who_gave_way(raised[0], stands, leading, self.grouper)
        return Dissent(
            agent=stand.agent,
            text=stand.tagged.text,
            discussion=number_of(stand.post),
            kind="objection",
            answered=by is not None,
            answered_by=by,
        )

    def _components(self, lead: Camp, threads: int) -> ConvergenceComponents:
        limits = self.thresholds
        reached = {
            "signal_strength": lead.weight / limits.min_agents,
            "channel_diversity": len(lead.channels) / limits.min_channels,
            "agent_diversity": len(lead.agents) / limits.min_agents,
            "activity": threads / limits.min_threads,
        }
        return ConvergenceComponents(**{name: round(MOST_POINTS[name] * min(reached[name], 1), 2) for name in reached})

    def _missing(
        self,
        camps: Sequence[Sequence[Stand]],
        dissent: Sequence[Dissent],
        stands: Sequence[Stand],
        posts: Sequence[Post],
    ) -> Iterator[tuple[str, str]]:
        limits, count = self.thresholds, len(camps[0]) if camps else 0
        if not count:
            yield "no_signal", "No [CONSENSUS] signal stands."
        else:
            lead, meanings = _camp(camps[0]), self.grouper.meanings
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
            # Neither a seat that falls silent nor a backer that turns away makes a majority easier to reach.
            heard = count + len(dissent) + sum(stand.reason == TAKEN_BACK for stand in stands)
            everyone, who = (len(self.setup.cast), "seats") if self.setup else (heard, "agents that took a stand")
            if count <= limits.majority * everyone:
                yield (
                    "no_majority",
                    f"It holds {count} of the {everyone} {who}, and more than {limits.majority:.0%} are needed.",
                )
            elif len(camps) > 1 and len(camps[1]) == count:
                yield "tie", "Two camps are tied."
            own = (stand for stand in stands if stand.agent in lead.agents)
            if fault := why_empty(lead.synthesis, meanings):
                yield "empty_synthesis", f"The leading position {fault}."
            elif not any(each.post.title or is_near_the_question(each.tagged.text, meanings) for each in own):
                yield "off_the_subject", "Nothing that the leading camp says is about the question."
            if self.setup and self.setup.contrarians and not self._was_challenged(camps[0], stands, posts):
                yield "unchallenged", "The contrarian has not had its say on the leading position."
        if unanswered := dict.fromkeys(each.agent for each in dissent if each.answered is False):
            yield "unanswered_dissent", f"No later post has answered the dissent of {', '.join(unanswered)}."

    def _was_challenged(self, leading: Sequence[Stand], stands: Sequence[Stand], posts: Sequence[Post]) -> bool:
        assert self.setup
        reviewed = [post.reviews for post in reversed(posts) if post.reviews]
        # Transcripts of format 1 may hold no challenge. There, the contrarian's say is its backing, given twice.
        for own in (each for each in leading if each.agent in self.setup.contrarians and each.post.positions is None):
            earlier = (each for each in stands if each.agent == own.agent and each.at < own.at)
            reviewed += [
                each.tagged.text
                for each in earlier
                if each.tagged.tag == "consensus" and (each.post.frame or 0) >= FIRST_SIGNAL_FRAME
            ]
        synthesis = leading[0].tagged.text
        shown = {text for post in posts if post.positions for text in post.positions.values()}
        # Two positions that were on the table are never taken for each other.
        return any(
            text == synthesis or (not {text, synthesis} <= shown and self.grouper.agree(text, synthesis))
            for text in reviewed
        )


def _told_apart(stands: Sequence[Stand]) -> set[frozenset[str]]:
    """Seats chose among the positions that they were shown, or beside them, so no model may join those again."""
    tables = {tuple(stand.post.positions.values()) for stand in stands if stand.post.positions}
    pairs = [pair for table in tables for pair in combinations(table, 2)]
    new = (stand for stand in stands if stand.is_new and stand.post.positions)
    pairs += [(stand.tagged.text, shown) for stand in new for shown in (stand.post.positions or {}).values()]
    return set(map(frozenset, pairs))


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


def _camp(stands: Sequence[Stand]) -> Camp:
    return Camp(
        synthesis=stands[0].tagged.text,
        agents=tuple(sorted(stand.agent for stand in stands)),
        channels=tuple(sorted({stand.post.channel.casefold() for stand in stands if stand.post.channel})),
        weight=round(sum(stand.weight for stand in stands), 1),
    )


def _signal(stand: Stand, relevance: dict[str, float], camp: int | None) -> Signal:
    tagged, post = stand.tagged, stand.post
    return Signal(
        tag=tagged.tag,
        synthesis=tagged.text,
        confidence=tagged.confidence,
        weight=stand.weight,
        agent=stand.agent,
        channel=post.channel,
        discussion=number_of(stand.post),
        refs=tagged.refs,
        unknown_refs=tuple(ref for ref in tagged.refs if str(ref) not in relevance),
        relevance=round(relevance[post.thread], 2),
        created=post.created,
        in_opening_post=post.opens_thread and post.frame is None,
        counted=stand.reason is None and tagged.tag == "consensus",
        reason=stand.reason or ("it is a dissent" if tagged.tag == "dissent" else None),
        camp=camp,
        post=stand.at,
    )
