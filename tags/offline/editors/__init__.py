"""An editor holds the forms of one method's page, and reads and writes them as one definition."""

from tags.offline.editors.base import Editor
from tags.offline.editors.form import FormEditor
from tags.offline.editors.mapping import MappingEditor
from tags.offline.editors.query import QueryEditor

EDITORS: dict[str, type[Editor]] = {each.method: each for each in (FormEditor, MappingEditor, QueryEditor)}
