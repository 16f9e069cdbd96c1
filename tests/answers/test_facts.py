import pytest

from likecases.answers.facts import SHARE_OF_FACTS, Fact, checklist, facts_in, share_found


@pytest.mark.parametrize(
    "cell",
    [
        "Has a cough\nTakes aspirin",
        "Has a cough\r\nTakes aspirin\r\n",
        "Has a cough\rTakes aspirin",
        "- Has a cough\n\n* Takes  aspirin",
        "•\tHas a cough\n•Takes\u00a0aspirin",
        "1. Has a cough\n 2) Takes aspirin\n3.",
        "-Has a cough\n2.Takes aspirin",
        "a) Has a cough\n\uf0b7\tTakes aspirin",
        '["Has a cough", null, "Takes aspirin"]',
        "['Has a cough', 'Takes aspirin']",
        "['Has a cough'\n \"Takes aspirin\"]",
        "Here are the facts:\n**History:**\nHas a cough\n---\nTakes aspirin\nHas a cough",
    ],
)
def test_a_list_of_facts_reads_alike_however_it_was_typed(cell):
    assert facts_in(cell) == ["Has a cough", "Takes aspirin"]


@pytest.mark.parametrize("fact", ["1.5 mg of warfarin daily", "-5 kg since May", "120/80 at rest", "BP: 90"])
def test_a_number_that_opens_a_fact_is_no_bullet(fact):
    assert facts_in(fact) == [fact]


@pytest.mark.parametrize("cell", ["NA", "nan", "#N/A", "None", " NULL "])
def test_what_a_program_writes_for_a_missing_cell_is_no_fact(cell):
    assert facts_in(cell) == []


def test_a_share_of_facts_keeps_a_checklist_that_reads_back():
    facts = [Fact("Has a cough", True, "They cough."), Fact("[x] is ticked", False), Fact("Smokes", True)]
    answer = share_found(facts)
    assert (answer.status, answer.answer, answer.value) == ("answered", "2 of 3", 2 / 3)
    assert checklist(answer.note) == facts


def test_a_case_with_no_facts_has_no_share():
    answer = share_found([])
    assert (answer.status, answer.value, checklist(answer.note)) == ("skipped", None, [])


def test_a_margin_of_five_is_refused_for_a_share_of_facts():
    assert "write 0.05" in SHARE_OF_FACTS.margin_fault(5)
