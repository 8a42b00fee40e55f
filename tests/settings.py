"""The real settings, in a home of the tests' own."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("TAGLOOM_")]:
    del os.environ[_name]
os.environ["TAGLOOM_HOME"] = tempfile.mkdtemp(prefix="tagloom-tests-")
atexit.register(shutil.rmtree, os.environ["TAGLOOM_HOME"], ignore_errors=True)
# With TEST_PRODUCTION set, the tests use PostgreSQL, and the sites that they start PostgreSQL and Redis.
if os.environ.get("TEST_PRODUCTION"):
    # Nothing listens there. conftest.py starts the server, and puts in its address.
    os.environ["TAGLOOM_DATABASE_URL"] = f"postgresql:///tagloom?host={os.environ['TAGLOOM_HOME']}"

from workbench.settings import *  # noqa: E402, F403

# A file, as in use: threads cannot wait for each other's locks on a database in memory.
if "TAGLOOM_DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Or each test client would list every static file first.
WHITENOISE_AUTOREFRESH = True
