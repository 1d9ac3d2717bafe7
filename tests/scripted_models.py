"""The invented chat models of the docs. They reply to what they are asked, as a real model would."""

import re

VIEWS = {
    "alder": ("Postgres", "The ledger needs row locks."),
    "birch": ("MongoDB", "Invoice fields must stay flexible, though JSONB columns could keep them so."),
    "cedar": ("Postgres", "Nobody has asked what a migration would cost."),
}
DRAFT = "Use Postgres, since the ledger needs row locks, and keep the flexible invoice fields in JSONB columns."
MOVES = "First answer: changed\nChanged because: a transfer updates two ledger rows at once."


def discuss(request):
    answer, view = VIEWS[request.model]
    if "of a discussion" not in request.user:
        return {"reasoning": view, "answer": answer}
    if "Draft the answer" in request.user:
        return f"Draft: {DRAFT}\nBuilds on: #13, #14"
    if "strongest case against it" in request.user:
        return "[DISSENT] The migration would take invoices offline for a day."
    if "[CONSENSUS] P1" not in request.user:
        return view
    ruling = ""
    if objection := re.search(r'"open_objections": \[\{"post": "(#\d+)"', request.user):
        ruling = f"{objection[1]}: answered, because logical replication keeps the old system live until the switch.\n"
    return f"{ruling}[CONSENSUS] P1\nConfidence: high\n{'First answer: kept' if answer == 'Postgres' else MOVES}"
