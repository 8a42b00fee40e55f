"""Form parts that all pages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.names import NAME_LENGTH, check_code
from workbench.ui.conditions import ConditionField

LIMIT_WORDS = {
    "min_value": _("Enter %(limit_value)s or more."),
    "max_value": _("Enter %(limit_value)s or less."),
    "max_length": _("Use at most %(limit_value)s characters; this has %(show_value)s."),
}


class Form(forms.Form):
    # The server validates, so that every error looks the same and stands beside its field.
    use_required_attribute = False

    def full_clean(self) -> None:
        for field in self.fields.values():
            field.error_messages = LIMIT_WORDS | field.error_messages
            if field.error_messages["required"] == forms.Field.default_error_messages["required"]:
                is_choice = isinstance(field, forms.ChoiceField)
                field.error_messages["required"] = (
                    gettext("Choose one.") if is_choice else gettext("Fill this in.")
                )
        super().full_clean()

    def offer(self, name: str, choices: Iterable[tuple[str, Any]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(choices)

    def offer_objects(self, name: str, objects: QuerySet) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = objects

    def show(self, finding: Finding) -> None:
        """Puts a finding beside the field that its place names, or else above the form."""
        names = ("_".join(map(str, finding.place[:length])) for length in (2, 1))
        name = next((name for name in names if name in self.fields), None)
        field = self.fields.get(name or "")
        # Only a field's own errors have a code, and a finding about a value that it refused adds nothing.
        if field and any(error.code for error in self.errors.as_data().get(name or "", [])):
            return
        message = field.mark(finding) if isinstance(field, ConditionField) else finding.message
        if message not in self.errors.get(name or NON_FIELD_ERRORS, []):
            self.add_error(name, message)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Turns a service's refusal into this form's errors."""
        try:
            yield
        except Invalid as error:
            for finding in error.findings:
                self.show(finding)
        except UserError as error:
            self.add_error(None, str(error))


class Picker(forms.Select):
    """A select that can be searched. With `data-create`, a value of one's own can be typed."""

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"data-picker": True, **(attrs or {})})


class OpenChoiceField(forms.ChoiceField):
    """Offers choices, and takes any other text too."""

    widget = Picker({"data-create": True})

    def valid_value(self, value: str) -> bool:
        return True

    def get_bound_field(self, form: forms.BaseForm, field_name: str) -> forms.BoundField:
        bound = super().get_bound_field(form, field_name)
        choices: list[Any] = list(self.widget.choices)
        if bound.value() and bound.value() not in dict(choices):
            self.choices = [*choices, (bound.value(), bound.value())]
        return bound


class TextArea(forms.Textarea):
    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"rows": 2, **(attrs or {})})

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        # Browsers count a line break as one character, and send it as two.
        return (data.get(name) or "").replace("\r\n", "\n")


class DateInput(forms.DateInput):
    input_type = "date"


class CodeField(forms.CharField):
    """Follows the form's name as it is typed, until it is edited itself."""

    def __init__(self, **options: Any) -> None:
        attrs = {"data-follows": "name", "class": "font-monospace", "maxlength": NAME_LENGTH}
        super().__init__(widget=forms.TextInput(attrs), validators=[self._check], **options)

    @staticmethod
    def _check(code: str) -> None:
        with as_validation_error():
            check_code(code)


@contextmanager
def as_validation_error() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise forms.ValidationError(str(error)) from None
