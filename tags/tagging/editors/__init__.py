from tags.tagging.editors.bands import BandsForm
from tags.tagging.editors.base import MethodForm
from tags.tagging.editors.formula import FormulaForm
from tags.tagging.editors.imported import ListForm
from tags.tagging.editors.metric import MetricForm
from tags.tagging.editors.rfm import RfmForm
from tags.tagging.editors.rules import RulesForm
from tags.tagging.editors.sourced import PreferenceForm

FORMS: dict[str, type[MethodForm]] = {
    form.method: form
    for form in (MetricForm, RulesForm, BandsForm, RfmForm, PreferenceForm, FormulaForm, ListForm)
}
