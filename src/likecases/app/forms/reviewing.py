"""Starting a review, and saying who is labelling."""

from wtforms import Form, RadioField
from wtforms.validators import Regexp, ValidationError

from likecases.app.forms.fields import Count, Line, Upload, needed
from likecases.app.labelling import ADJUDICATOR


class NewReviewForm(Form):
    question = RadioField("What clinicians are to judge", needed("Choose one."))
    sample = Count(
        "How many to label",
        description="Left blank, as many as a pass would take for a grader, and otherwise 100.",
    )
    hide = Line("Other words to hide", description="With commas between them, such as your hospital's name.")


class ReviewerForm(Form):
    reviewer = Line(
        "Your name",
        [
            *needed("Type your name or your initials."),
            Regexp(
                r"\w[\w .'’-]{0,59}\Z",
                message="Use letters, digits, spaces, full stops and hyphens, up to 60.",
            ),
        ],
        description="Type the same name to go on where you stopped.",
    )

    def validate_reviewer(self, field: Line) -> None:
        if (field.data or "").casefold() == ADJUDICATOR.casefold():
            raise ValidationError("That name is kept for settling disagreements. Type your own.")


class WorkbookForm(ReviewerForm):
    workbook = Upload("The filled workbook", needed("Choose a file."))
