import zlib
from functools import cache

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.translation import get_language

register = template.Library()


@cache
def _checksum() -> int:
    compiled = sorted(file for folder in settings.LOCALE_PATHS for file in folder.glob("*/*/djangojs.mo"))
    return zlib.crc32(b"".join(file.read_bytes() for file in compiled))


@register.simple_tag
def script_catalogue_url() -> str:
    return reverse("script_catalogue", args=[get_language()], query={"v": _checksum()})
