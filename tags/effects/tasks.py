from celery import shared_task

from scheduling import errands
from tags.effects import services
from tags.effects.models import LongEffect


@shared_task
def measure_effect(effect_id: str) -> None:
    errands.carry_out(LongEffect, effect_id, services.work)


@shared_task
def sweep() -> None:
    errands.sweep(LongEffect)
