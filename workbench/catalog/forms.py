from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.catalog import folders, lookups
from workbench.catalog.models import Dataset, LookupTable
from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH
from workbench.projects import access
from workbench.projects.models import User
from workbench.projects.services import possible_owners
from workbench.ui.cells import Heading
from workbench.ui.forms import Form, OpenChoiceField, Picker, TextArea, as_validation_error


class DetailsForm(Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    owner = forms.ModelChoiceField(User.objects.none(), label=_("Owner"), widget=Picker, empty_label=None)
    folder = OpenChoiceField(
        label=_("Folder"), required=False, help_text=_("Type a new one, such as Sales/Raw.")
    )
    description = forms.CharField(
        label=_("Description"), max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea
    )

    def __init__(self, data: Any, dataset: Dataset) -> None:
        super().__init__(data, initial={**vars(dataset), "owner": dataset.owner_id})
        self.offer_objects(
            "owner", possible_owners(dataset.project) | access.people().filter(pk=dataset.owner_id)
        )
        self.offer(
            "folder", [("", gettext("None")), *((path, path) for path in folders.folders_of(dataset.project))]
        )

    def clean_folder(self) -> str:
        with as_validation_error():
            return folders.check_path(self.cleaned_data["folder"])


class NoteForm(Form):
    comment = forms.CharField(
        label=_("Comment"), max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea
    )
    is_identifier = forms.BooleanField(label=_("An ID or code: do not group its digits"), required=False)
    lookup = forms.ModelChoiceField(
        LookupTable.objects.none(), label=_("Lookup table"), required=False, empty_label=_("None")
    )

    def __init__(self, data: Any, dataset: Dataset, heading: Heading) -> None:
        lookup = dataset.notes.filter(name=heading.name).values_list("lookup", flat=True).first()
        super().__init__(data, initial={**vars(heading), "lookup": lookup}, auto_id="note_%s")
        offered = dataset.project.lookup_tables.all()
        self.offer_objects(
            "lookup", offered.filter(pk__in=[t.pk for t in offered if lookups.fits(t, heading.type)])
        )
        if not lookups.takes_lookup(heading.type):
            del self.fields["lookup"]
        if not heading.type.is_number:
            del self.fields["is_identifier"]
