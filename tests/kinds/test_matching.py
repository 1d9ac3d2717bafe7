import pytest
from panels import by_models, groups, seats

import moot

NO_MODEL = {"entailment_model": "/nowhere"}


@pytest.mark.parametrize(
    ("task", "one", "other"),
    [
        ("How much?", "0.5", "½"),
        ("How much?", "50%", "0.5"),
        ("How much?", "1,5 kg", "1500 grams"),
        ("How warm?", "212 °F", "100 degrees Celsius"),
        ("How fast?", "36 km/h", "10 m/s"),
        ("How much?", "£3.50", "3.5 GBP"),
        ("How long?", "1.5 hours", "90 minutes"),
        ("How many bits?", "128", "128 bits"),
        ("Solve for x.", "x = 4", "4"),
        ("Simplify.", "\\frac{\\sqrt{2}}{2}", "sqrt(2)/2"),
        ("Simplify.", "1 + 2x", "2*x+1"),
        ("When?", "17:00", "5 pm"),
        ("When?", "1 Feb 2020", "2020-02-01"),
        ("Which release?", "v2.0.0", "2.0"),
        ("Extract it.", "{'a': 1, 'b': True}", {"b": True, "a": 1.0}),
        ("Who painted it?", "Rembrandt van Rijn", "It was painted by the Dutch master Rembrandt van Rijn."),
        ("Who wrote it?", "Tolkien", "J. R. R. Tolkien"),
        ("Who wrote it?", "Gabriel García Márquez", "gabriel garcia marquez"),
        ("Which country?", "USA", "United States of America"),
        ("Which river is it on?", "Thames", "It is on the River Thames."),
        ("Which colours?", "Red and blue", "Blue and red."),
        ("What is the capital of Kenya?", "Nairobi", "Kenya's capital is Nairobi, its largest city."),
        ("What is the capital of Kenya?", "Nairobi", "It is Nairobi, not Mombasa."),
        ("Which status code means gone?", "410", "410 Gone"),
        ("What is the formula of salt?", "NaCl", "Salt is NaCl."),
        ("Quelle est la capitale du Maroc ?", "Rabat", "La capitale est Rabat."),
        ("中国的首都是哪里？", "北京", "中国的首都是北京。"),
        ("日本の首都はどこですか。", "東京", "日本の首都は東京です。"),
    ],
)
def test_rules_join_without_a_model(task, one, other):
    assert groups(moot.score(task, seats([one, other]), **NO_MODEL)) == [[0, 1]]


DIFFERENT = [
    ("How much?", "40", "-40"),
    ("How much?", "0.33", "1/3"),
    ("How much?", "2²", "22"),
    ("How much?", "5 mg", "5 Mg"),
    ("How much?", "5 MB", "5 Mb"),
    ("How much?", "5 mmol/L", "5 mg/dL"),
    ("How much?", "5 Sv", "5 Gy"),
    ("How far?", "5 furlongs", "5 fathoms"),
    ("How much?", "$5 per month", "$5 per year"),
    ("How much?", "5 CAD", "5 AUD"),
    ("How much?", "40", "at most 40"),
    ("How much?", "40", "40 or 50"),
    ("How much?", "40", "Between 40 and 50."),
    ("How much?", "9007199254740993", "9007199254740992"),
    ("How much did sales change?", "Sales rose by 5%.", "Sales fell by 5%."),
    ("How much do we refund?", "Refund 40 dollars.", "Do not refund 40 dollars."),
    ("What is the limit?", "60 calls per minute", "60 calls per hour"),
    ("What is the limit?", "60 calls", "60 tokens"),
    ("How long?", "10 business days", "10 days"),
    ("What is the balance?", "$80", "($80)"),
    ("When?", "Monday at 4 pm", "Friday at 4 pm"),
    ("When?", "Spring 2030", "Autumn 2030"),
    ("When?", "In 2 days", "2 days ago"),
    ("Which database version?", "Oakbase 8.0", "Elmbase 8.0"),
    ("Which command?", "`rm -r ./out`", "`rm -r /out`"),
    ("Which command?", "git tag -d old", "git tag -D old"),
    ("Which command?", "git push", "git push --force"),
    ("Which host?", "web-prod", "web-prod-eu"),
    ("Which phone?", "Oak 15", "Oak 15 Pro"),
    ("What does the policy say?", "Staff must wear a badge.", "Staff may wear a badge."),
    ("What does print(4/2) print?", "2.0", "2"),
    ("Solve it.", "x = 5", "y = 5"),
    ("Solve it.", "x > 5", "x < 5"),
    ("Solve it.", "(1, 2)", "[1, 2]"),
    ("Simplify.", "x - y", "y - x"),
    ("When?", "03/04/2021", "04/03/2021"),
    ("When?", "9:30 am", "9:30 pm"),
    ("When?", "9:30 EST", "9:30 PST"),
    ("When?", "44 BC", "44 AD"),
    ("When?", "Before 5 May 2021", "After 5 May 2021"),
    ("Which ticket?", "AB-12", "AB-21"),
    ("Which ticket?", "0042", "42"),
    ("Which language?", "C", "C++"),
    ("Which language?", "C#", "C++"),
    ("Which blood group?", "A+", "A-"),
    ("Which vitamin?", "Vitamin A", "Vitamin C"),
    ("Extract it.", {"a": 1}, {"a": True}),
    ("Extract it.", {"a": 1}, {"a": "1"}),
    ("Which state?", "Virginia", "West Virginia"),
    ("Which city?", "York", "New York"),
    ("Which city?", "Paris, France", "Paris, Texas"),
    ("Which country?", "Austria", "Australia"),
    ("Which country?", "Niger", "Nigeria"),
    ("Which king?", "Henry VII", "Henry VIII"),
    ("Which war?", "World War I", "World War II"),
    ("Who?", "John Smith", "Jane Smith"),
    ("Who?", "Ann", "Ann and Ben"),
    ("Who?", "Ann", "Ann or Ben"),
    ("Who?", "Ann", "Not Ann."),
    ("Who won?", "Ann beat Ben.", "Ben beat Ann."),
    ("Who owes whom?", "Ann owes Ben.", "Ann is owed by Ben."),
    ("Which way does the flight go?", "From Oslo to Rome.", "From Rome to Oslo."),
    ("Which of Mars and Venus is smaller?", "Mars is the smaller planet.", "Venus is the smaller planet."),
    ("What is the capital of Australia?", "Sydney", "Sydney is the largest city, but the capital is Canberra."),
    ("日本の首都はどこですか。", "京都", "東京都"),
    ("日本の首都はどこですか。", "東京", "東京ではありません。"),
    ("Wo ist das Büro?", "Das Büro ist in Wien.", "Das Büro ist nicht in Wien."),
    ("What should we do?", "Increase the timeout on the gateway.", "Decrease the timeout on the gateway."),
    ("What should we do?", "Restart the server now.", "Do not restart the server now."),
    ("What should we do?", "Wait 5 minutes, then retry 3 times.", "Wait 3 minutes, then retry 5 times."),
    ("What should we do?", "Move the data from the cache to the disk.", "Move the data from the disk to the cache."),
    ("Review the plan.", "The plan is clear. It is safe.", "The plan is clear. It is unsafe."),
    ("What is wrong with my fern?", "Your fern is **underwatered**.", "This sounds like **over-watering**."),
    ("Why is my loaf gummy?", "It is underbaked.", "Most likely it is underproofed."),
    ("Why does the service hang?", "It is deadlocked.", "It's probably livelocked."),
    ("What is wrong with this contract?", "It is unsigned.", "It looks undated."),
    ("Who won the 2024 Oslo open?", "The official website will have the results.", "Ingrid Moen won."),
    ("The boat leaves at 6:30 pm. Give its arrival.", "So it lands in Hull at 1:30 am.", "6:30 AM Hull time."),
    ("", "The dog bit the man.", "The man bit the dog."),
]


@pytest.mark.parametrize("match", ["rules", "meaning"])
@pytest.mark.parametrize(("task", "one", "other"), DIFFERENT)
def test_different_answers_never_merge(task, one, other, match):
    assert [0, 1] not in groups(moot.score(task, seats([one, other]), match=match))


@pytest.mark.parametrize(
    ("task", "one", "other"),
    [
        ("What should we do about the leak?", "Shut off the water at once.", "Turn the water off immediately."),
        ("Why did the job fail?", "The disk was full.", "There was no space left on the disk."),
        ("What does a cobbler mend?", "Shoes", "A cobbler mends worn shoes for a living."),
    ],
)
def test_the_model_settles_what_rules_cannot(task, one, other):
    assert groups(moot.score(task, seats([one, other]))) == [[0, 1]]
    by_rules = moot.score(task, seats([one, other]), match="rules")
    assert groups(by_rules) == [[0], [1]]
    assert any("kept apart" in reason for reason in by_rules.reasons)


def test_a_model_that_is_needed_and_missing_is_an_error():
    with pytest.raises(moot.ModelUnavailableError, match="rules"):
        moot.score("Why?", ["The disk was full.", "There was no space left."], **NO_MODEL)


@pytest.mark.parametrize(
    "outputs", [["5", "5 km", "5 m"], ["Smith", "John Smith", "Jane Smith"], ["2021", "1 May 2021", "2 May 2021"]]
)
def test_an_answer_that_could_mean_either_joins_neither(outputs):
    assert groups(moot.score("Which?", seats(outputs), **NO_MODEL)) == [[0], [1], [2]]


def test_a_users_matcher_never_chains():
    result = moot.score("How many?", seats(["1", "2", "3"]), matcher=lambda a, b: abs(int(a) - int(b)) <= 1)
    assert groups(result) == [[0, 1], [2]]


def test_a_users_matcher_must_hold_both_ways():
    assert groups(moot.score("How many?", seats(["1", "2"]), matcher=lambda a, b: a < b)) == [[0], [1]]


def test_exact_compares_canonical_json():
    outputs = [{"a": 1, "b": 2}, {"b": 2.0, "a": 1}, "Yes", "yes", "1", 1, ""]
    assert groups(moot.score("", seats(outputs), match="exact")) == [[0, 1], [2], [3], [4], [5]]


@pytest.mark.parametrize(
    ("outputs", "expected", "risk"),
    [
        (["Pay the long overdue bill of 40 now", "Pay the long overdue bill of 400 now"], [[0, 1]], "low"),
        (["Lima", "Lima", "Lima"], [[0, 1, 2]], "high"),
        (["Lima", "Lima", "Cusco"], [[0, 1], [2]], "medium"),
    ],
)
def test_overlap_follows_the_published_rule(outputs, expected, risk):
    result = moot.score("", seats(outputs), match="overlap")
    assert (groups(result), result.false_consensus_risk) == (expected, risk)


def test_symbolic_joins_equal_expressions_only_when_asked():
    outputs = seats(["\\frac{\\sqrt{2}}{2}", "1/sqrt(2)", "sqrt(2)"])
    assert groups(moot.score("Simplify.", outputs)) == [[0], [1], [2]]
    assert groups(moot.score("Simplify.", outputs, symbolic=True)) == [[0, 1], [2]]


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("Billing should use Postgres.", True),
        ("I'd go with Postgres. It is mature and the team knows it.", True),
        ("Postgres is the best choice, because it has row locks.", True),
        ("Replace Postgres with MySQL.", False),
        ("Do not use Postgres.", False),
        ("Use Postgres only if the audit passes.", False),
        ("Postgres. But for billing, MySQL is safer.", False),
        ("Postgres or MySQL.", False),
        ("Use Go with Postgres.", False),
        ("Postgres, because it is slow, is the wrong choice.", False),
        ("Use Postgres because it is mature. On reflection, MySQL suits us better.", False),
    ],
)
def test_one_recommendation_is_one_answer_whatever_its_reasons(other, same):
    result = moot.score("Which database should billing use?", ["Postgres", other], match="rules")
    assert (result.agreement_score == 1) is same


def test_reasons_count_where_they_are_asked_for():
    answers = ["Roll back, because the disk is full.", "Roll back, because the certificate expired."]
    tasks = ["What should we do?", "What should we do, and why?"]
    assert [moot.score(task, answers, match="rules").status for task in tasks] == ["decided", "tie"]


@pytest.mark.parametrize(
    "answers",
    [
        ["Delete all records since January.", "Delete all records since March."],
        ["Tell them, because it is fair, that we lost it.", "Tell them, since it is calming, that all is fine."],
        ["Suspend the user.", "Ban the user."],
        ["Roll back the deploy because errors are up.", "Pause the deploy because errors are up."],
    ],
)
def test_different_advice_does_not_hide_behind_a_reason(answers):
    assert moot.score("What should we do?", answers).status == "tie"


def test_a_panel_that_parts_on_two_terms_is_not_accepted():
    task = "My cucumber leaves have patches of pale fuzzy growth. Which disease is it?"
    powdery = ["Your cucumbers most likely have powdery mildew.", "That is powdery mildew."]
    downy = ["Downy mildew is the probable cause of those patches.", "It sounds like downy mildew."]
    parted = moot.score(task, by_models(*powdery, *downy))
    assert (parted.decision, parted.reason_codes[0]) == ("verify", "two_terms")
    assert moot.score(task, by_models(*powdery, "Powdery mildew.", "It is powdery mildew.")).decision == "accept"


def test_the_odd_term_out_is_not_accepted_for_the_rest():
    task = "My steering wheel shakes at motorway speed. What service does the car need?"
    aligning = ["Getting the wheels aligned should fix it.", "It probably needs a wheel alignment."]
    outputs = ["It needs wheel balancing.", *aligning, "Have the wheels aligned to stop the vibration."]
    result = moot.score(task, by_models(*outputs))
    assert (result.decision, result.reason_codes[0]) == ("verify", "two_terms")


def test_a_numbered_term_is_no_amount():
    task = "A 32-year-old is thirsty and losing weight, with glucose at 290 mg/dL. Most likely diagnosis?"
    outputs = ["Most likely **type 1 diabetes**.", "This points to type 1 diabetes.", "It is type 2 diabetes."]
    result = moot.score(task, by_models(*outputs))
    assert (result.kind, groups(result)) == ("text", [[0, 1], [2]])


LEAK = "Memory grows from 80 MB to 900 MB. The map opens an EventSource and calls watchPosition. Where is the leak?"


@pytest.mark.parametrize(
    ("task", "one", "other"),
    [
        (LEAK, "The EventSource is never closed on unmount.", "The watch is never cleared on unmount."),
        (LEAK, "The watch is never stopped on unmount.", "The EventSource stays open after the map unmounts."),
        (
            "Which index should I add?",
            "Add an index on (shop_id, day).",
            "Add an index on (day, shop_id), for the sort.",
        ),
        ("Which index should I add?", "Add an index on (shop_id, day).", "I'd index (shop_id, day, state)."),
        ("How fast?", "60 km/h", "60 km"),
        ("What dose?", "5 mg/kg", "5 mg"),
        ("What dose?", "5 mg a day", "5 mg a week"),
    ],
)
def test_the_same_said_of_another_thing_is_another_answer(task, one, other):
    assert len(moot.score(task, by_models(one, other)).clusters) == 2


@pytest.mark.parametrize(
    ("task", "one", "other"),
    [
        (LEAK, "The EventSource is never closed on unmount.", "The event source is never closed on unmount."),
        (
            "The log says that job 12 ran on Marlin. Which host ran job 12?",
            "From the log, job 12 is on Marlin.",
            "The host for job 12 is Marlin.",
        ),
        ("How much downtime is allowed?", "43.2 minutes a month", "43.2 min"),
        ("How long is the timeout?", "15 minutes per call", "900 s"),
        ("When does support end?", "It runs until April 2027.", "April 2027"),
        ("From which version is it built in?", "You need 3.11 or later.", "3.11"),
        ("It starts at 22:30 and takes 75 minutes. When does it end, in UTC?", "It ends at 11:45 PM.", "23:45"),
    ],
)
def test_what_the_question_implies_may_be_left_out(task, one, other):
    assert len(moot.score(task, by_models(one, other)).clusters) == 1


@pytest.mark.parametrize(
    ("task", "bounded"),
    [
        ("How many orders came in the first week?", "At least 40"),
        ("How many outages were there since March?", "At least 40"),
        ("From the log, how many jobs failed?", "At least 40"),
        ("How many seats were left at the end of June?", "At most 40"),
        ("How many orders came in May?", "At most 40"),
        ("How many users do we have?", "At most 40"),
    ],
)
def test_a_bound_that_was_not_asked_for_is_another_answer(task, bounded):
    assert groups(moot.score(task, by_models("40", "40", bounded))) == [[0, 1], [2]]
