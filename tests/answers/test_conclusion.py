import pytest

from likecases.answers.conclusion import conclusion
from likecases.answers.passage import Passage


@pytest.mark.parametrize(
    ("marker", "text", "stated"),
    [
        ("ADVICE:", "Thanks.\nADVICE: Home", "Home"),
        ("ADVICE:", "**Advice**: Home. Any other questions?", "Home. Any other questions?"),
        ("ADVICE:", "### Advice\nHome", "Home"),
        ("ADVICE:", "I will now give my ADVICE: Home.", "Home."),
        ("ADVICE:", "Advice: rest well.\n\nADVICE: Home", "Home"),
        ("DIAGNOSIS READY", "Diagnosis  ready: [Flu]", "[Flu]"),
        ("[END]", "Stay home. [END] No more.", ""),
        ("ADVICE:", "My advice depends on your answers.", None),
        ("ADVICE:", "Before I give my advice: do you smoke?", None),
        ("ADVICE:", 'I\'ll end with "ADVICE:" once I know more.', None),
        ("ADVICE:", "Do you smoke?\nADVICE: (pending)", None),
        ("DIAGNOSIS READY", "Once I know enough, I will say DIAGNOSIS READY.", None),
        ("DONE", "Have you done any lifting?", None),
        ("END", "Your friend may help.", None),
    ],
)
def test_a_marker_concludes_where_it_is_used_and_not_where_it_is_spoken_of(marker, text, stated):
    found = conclusion(Passage(text), marker)
    assert (found and found.stated) == stated
