from etl.connections import grants
from etl.delivery import files, links, tables
from etl.delivery.claims import may_deliver
from etl.delivery.definition import DeliveryDefinition
from etl.folders.approval import find_folder
from scheduling.context import RunContext
from workbench.engine.passes import optimise
from workbench.engine.withholding import refuse_withheld
from workbench.projects import audit


def run(definition: DeliveryDefinition, context: RunContext) -> None:
    job, table, file = context.run.job, definition.table, definition.file
    snapshot = context.read(definition.source)
    relation = snapshot.relation
    if definition.fields:
        relation = relation.select({name: name for name in definition.fields})
    refuse_withheld(optimise(relation.plan))
    grant = grants.writable(job.project, table) if table else None
    folder = find_folder(job.project.home, file.folder, "write") if file else None
    name = files.file_name(job, context.run.business_date, file.format) if file else ""
    place = str(table) if table else f"{name} in the folder {folder}" if folder else ""
    if not may_deliver(context.run):
        acts = [f"written {snapshot.version.rows:,} rows to {place}"] * bool(place)
        acts += [f"sent a link to {', '.join(definition.email)}"] * bool(definition.email)
        context.log(f"Development and trials deliver nothing. This would have {' and '.join(acts)}.")
        return
    if table and grant:
        tables.deliver(context, relation, snapshot.version.pk, table, grant)
    if file and folder:
        files.deliver(context, relation, snapshot.version.pk, folder, name, file.format)
    if context.gave_way_to:
        return
    if file:
        context.log(f"Wrote {snapshot.version.rows:,} rows to {place}.")
    if place:
        audit.record(context.user, job.project, f"Delivered {snapshot.dataset} to {place}")
    links.send(context, snapshot, definition.email, is_all=not place)
