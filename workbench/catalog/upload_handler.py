"""Django stores a posted file before any view runs. This keeps the cause when it cannot."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.core.files.uploadhandler import StopUpload, TemporaryFileUploadHandler
from django.http import HttpRequest
from django.utils.translation import gettext

from workbench.engine.errors import UserError


class Handler(TemporaryFileUploadHandler):
    failure = ""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        with self._storing():
            super().new_file(*args, **kwargs)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        with self._storing():
            super().receive_data_chunk(raw_data, start)
            self.file.flush()

    def upload_interrupted(self) -> None:
        self.failure = gettext("The upload was cut off before its end, and nothing was changed. Try again.")
        super().upload_interrupted()

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = gettext("The file could not be stored: {strerror}. Nothing was changed.").format(
                strerror=os.strerror(error.errno or 0)
            )
            # Closing tries the same write again.
            with suppress(OSError, AttributeError):
                self.file.close()
            raise StopUpload from error


def check_whole(request: HttpRequest) -> None:
    """Call it once `request.FILES` has been read."""
    for handler in request.upload_handlers:
        if isinstance(handler, Handler) and handler.failure:
            raise UserError(handler.failure)
