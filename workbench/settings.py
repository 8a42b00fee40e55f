"""Every TAGLOOM_ variable here is described in docs/settings.md."""

import re
import sys
import time
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from workbench.home import open_home
from workbench.monitoring import logs

env = environ.Env()


COUNTS: dict[str, int] = {}
"""What `count` has read, for the administrators' page."""


def count(name: str, default: int) -> int:
    given = env.str(name, str(default))
    if not given.isdecimal() or int(given) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not “{given}”.")
    COUNTS[name] = int(given)
    return COUNTS[name]


def choice(name: str, *choices: str) -> str:
    """The first is the default."""
    if (given := env.str(name, "").lower() or choices[0]) not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not “{given}”.")
    return given


PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package.
PAGES = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = Path(env.str("TAGLOOM_HOME", "") or platformdirs.user_data_dir("tagloom")).expanduser().resolve()
SECRET_KEY = open_home(HOME)
DATA_ROOT = HOME / "data"
UPLOAD_ROOT = HOME / "uploads"
SCRATCH_ROOT = HOME / "scratch"
PARTIALS_ROOT = HOME / "partials"
PULSE_ROOT = HOME / "pulses"
FILE_UPLOAD_TEMP_DIR = SCRATCH_ROOT
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "workbench.catalog.upload_handler.Handler",
]

DEBUG = env.bool("TAGLOOM_DEBUG", False)

GIB = 2**30
UPLOAD_BYTES = count("TAGLOOM_UPLOAD_BYTES", 2 * GIB)
UNPACKED_BYTES = count("TAGLOOM_UNPACKED_BYTES", 10 * GIB)
WORKBOOK_BYTES = count("TAGLOOM_WORKBOOK_BYTES", GIB)
UPLOAD_COLUMNS = count("TAGLOOM_UPLOAD_COLUMNS", 2000)
PREVIEW_ROWS = count("TAGLOOM_PREVIEW_ROWS", 100)
PREVIEW_SECONDS = count("TAGLOOM_PREVIEW_SECONDS", 15)
PREVIEW_BYTES = count("TAGLOOM_PREVIEW_BYTES", GIB)
INDEX_BYTES = count("TAGLOOM_INDEX_BYTES", 4 * GIB)
PARTIAL_BYTES = count("TAGLOOM_PARTIAL_BYTES", 16 * GIB)
RUN_SECONDS = count("TAGLOOM_RUN_SECONDS", 2 * 3600)
DEFINITION_BYTES = count("TAGLOOM_DEFINITION_BYTES", 5 * 2**20)
CONDITION_DEPTH = count("TAGLOOM_CONDITION_DEPTH", 10)
CANVAS_NODES = count("TAGLOOM_CANVAS_NODES", 500)
PIVOT_COLUMNS = count("TAGLOOM_PIVOT_COLUMNS", 1000)
BACKFILL_DATES = count("TAGLOOM_BACKFILL_DATES", 1100)
WORKERS = count("TAGLOOM_WORKERS", 4)
# One worker is kept for previews and loads.
RUNS_AT_ONCE = count("TAGLOOM_RUNS_AT_ONCE", max(WORKERS - 1, 1))
RUN_BYTES = count("TAGLOOM_RUN_BYTES", 1) if "TAGLOOM_RUN_BYTES" in env else None
KILL_AFTER_SECONDS = 10
STOP_SECONDS = count("TAGLOOM_STOP_SECONDS", 600)
SILENCE_SECONDS = count("TAGLOOM_SILENCE_SECONDS", 30)
# `serve` starts a worker and beat, which need a moment to give their first pulse. `runserver` starts none.
PULSES_EXPECTED_AT = time.time() + (0 if "runserver" in sys.argv else 60)
DATA_UPLOAD_MAX_MEMORY_SIZE = DEFINITION_BYTES
# The upload form has three inputs for each column.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 3 * UPLOAD_COLUMNS + 5000

INSTALLED_APPS = [
    "workbench",
    "workbench.ui",
    "workbench.projects",
    "workbench.signin",
    "workbench.catalog",
    "workbench.catalog.checks",
    "workbench.catalog.erasing",
    "scheduling",
    "scheduling.alerts",
    "scheduling.calendars",
    "scheduling.compute",
    "scheduling.lineages",
    "scheduling.logical",
    "scheduling.staleness",
    "scheduling.submitting",
    "etl",
    "etl.connections",
    "etl.folders",
    "tags",
    "tags.effects",
    "tags.serving",
    "workbench.keeping",
    "whitenoise.runserver_nostatic",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "django_tables2",
    "guardian",
    "ninja",
]
MIDDLEWARE = [
    "workbench.monitoring.endpoints.middleware",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tags.serving.errors.as_json",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "workbench.ui.htmx.vary_on_htmx",
    "workbench.ui.htmx.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "scheduling.environments.guard.EditInDevelopment",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "workbench.urls"
WSGI_APPLICATION = "workbench.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PAGES / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "workbench.ui.templatetags.components",
                "workbench.ui.templatetags.languages",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "workbench.shell.shell",
            ],
        },
    }
]
DJANGO_TABLES2_TEMPLATE = "ui/table.html"

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "tagloom.sqlite3",
        # A new connection reads the whole schema, which would be much of an API request's time.
        "CONN_MAX_AGE": 60,
        # A transaction that takes its write lock late fails at once instead of waiting for it.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # Free pages would otherwise keep the IDs of erased entities.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        },
    }
}
if _database_url := env.str("TAGLOOM_DATABASE_URL", ""):
    from workbench.postgresql.address import database_at

    DATABASES = {"default": database_at(_database_url)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE / "locale" / "pages", PACKAGE / "locale" / "messages"]
LANGUAGE_COOKIE_NAME = "tagloom_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SAMESITE = "Lax"
FORMAT_MODULE_PATH = "workbench.ui.formats"

STATIC_URL = "/static/"
STATIC_ROOT = HOME / "static"
STATICFILES_DIRS = [PAGES / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "projects.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "guardian.backends.ObjectPermissionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
ANONYMOUS_USER_NAME = None
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "start"
# Browsers share cookies between the ports of one host.
SESSION_COOKIE_NAME = "tagloom_session"
CSRF_COOKIE_NAME = "tagloom_csrf"
CSRF_COOKIE_HTTPONLY = True
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
# On loopback everyone has one address: a lockout by address alone would lock out the whole team.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "registration/locked.html"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

SITE_URL = env.str("TAGLOOM_SITE_URL", "").rstrip("/")
try:
    _site = urlsplit(SITE_URL)
    _host = _site.hostname if _site.scheme in ("http", "https") and _site.port != 0 else None
except ValueError:
    _host = None
if SITE_URL and not _host:
    raise ImproperlyConfigured("TAGLOOM_SITE_URL must be an address such as https://tagloom.example.com.")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.str("TAGLOOM_HOSTS", "").replace(",", " ").split()]
if _host:
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
# Tagloom itself speaks no TLS, so an https address means that there is a proxy.
PROXY = env.str("TAGLOOM_PROXY", "") or ("127.0.0.1" if _site.scheme == "https" else "")
if PROXY not in ("", "*"):
    try:
        PROXY = str(ip_address(PROXY))
    except ValueError:
        raise ImproperlyConfigured(f"TAGLOOM_PROXY must be one IP address, or *, not “{PROXY}”.") from None
if _site.scheme == "https":
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_HOST = _site.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# HSTS for subdomains, and preloading it, bind other sites than this one.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
METRICS_TOKEN = env.str("TAGLOOM_METRICS_TOKEN", "")

DEFAULT_FROM_EMAIL = env.str("TAGLOOM_EMAIL_FROM", "") or "Tagloom <tagloom@localhost>"
EMAIL_HOST = ""
EMAIL_TIMEOUT = 10
if _mail_url := env.str("TAGLOOM_EMAIL_URL", ""):
    try:
        _mail = env.email_url_config(_mail_url) if _mail_url.startswith("smtp") else {}
    except (ValueError, ImproperlyConfigured):
        _mail = {}
    if not (_mail.get("EMAIL_BACKEND") and _mail.get("EMAIL_HOST")):
        raise ImproperlyConfigured(
            "TAGLOOM_EMAIL_URL must be an SMTP address, such as smtp+tls://user:password@mail.example.com:587."
        )
    EMAIL_HOST = _mail["EMAIL_HOST"]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _mail["EMAIL_HOST_USER"], _mail["EMAIL_HOST_PASSWORD"]
    EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.get("EMAIL_USE_TLS", False), _mail.get("EMAIL_USE_SSL", False)
    EMAIL_PORT = _mail["EMAIL_PORT"] or (587 if EMAIL_USE_TLS else 465 if EMAIL_USE_SSL else 25)

OIDC_ISSUER = env.str("TAGLOOM_OIDC_ISSUER", "")
OIDC_NAME = env.str("TAGLOOM_OIDC_NAME", "") or "SSO"
OIDC_RP_CLIENT_ID = env.str("TAGLOOM_OIDC_CLIENT_ID", "")
# Taken as it is: `env` would read one that starts with $ as the name of another variable.
OIDC_RP_CLIENT_SECRET = env.ENVIRON.get("TAGLOOM_OIDC_CLIENT_SECRET", "")
OIDC_CREATE_USER = env.bool("TAGLOOM_OIDC_CREATE_USERS", False)
if OIDC_ISSUER and not re.match(r"https://.|http://(localhost|127\.0\.0\.1)(:\d+)?(/|$)", OIDC_ISSUER):
    raise ImproperlyConfigured("TAGLOOM_OIDC_ISSUER must be an address such as https://id.example.com.")
if OIDC_ISSUER and not (OIDC_RP_CLIENT_ID and OIDC_RP_CLIENT_SECRET and SITE_URL):
    raise ImproperlyConfigured(
        "TAGLOOM_OIDC_ISSUER needs TAGLOOM_OIDC_CLIENT_ID, TAGLOOM_OIDC_CLIENT_SECRET and TAGLOOM_SITE_URL."
    )

EMBEDDED_BROKER = "filesystem://localhost"
CELERY_BROKER_URL = env.str("TAGLOOM_BROKER_URL", "") or EMBEDDED_BROKER
if CELERY_BROKER_URL == EMBEDDED_BROKER:
    CELERY_BROKER_TRANSPORT = "workbench.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "polling_interval": 0.01,
        **dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(HOME / "broker")),
    }
elif not CELERY_BROKER_URL.startswith(("redis://", "rediss://", "redis+socket://")):
    raise ImproperlyConfigured(
        "TAGLOOM_BROKER_URL must be a Redis address, such as redis://localhost:6379/0."
    )
else:
    # A page must not wait long for a broker that is away: the sweep sends its message again.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 10, "max_retries": 0}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_WORKER_CONCURRENCY = WORKERS
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 120
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_IGNORE_RESULT = True
# Work stops itself at RUN_SECONDS. This kills native code that does not.
CELERY_TASK_TIME_LIMIT = RUN_SECONDS + KILL_AFTER_SECONDS
CELERY_BEAT_SCHEDULER = "workbench.beat:InlineScheduler"
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds}
    for task, seconds in {
        "scheduling.tasks.tick": 1,
        "workbench.catalog.tasks.sweep_uploads": 5,
        "workbench.catalog.tasks.sweep_exports": 10,
        "scheduling.alerts.tasks.watch": 2,
        "scheduling.staleness.tasks.watch": 2,
        "etl.tasks.sweep_previews": 10,
        "scheduling.tasks.sweep_trials": 10,
        "tags.effects.tasks.sweep": 10,
        "workbench.catalog.tasks.sweep_scratch": 600,
        "workbench.keeping.tasks.sweep_erasures": 10,
        "workbench.keeping.tasks.sweep_retention": 300,
    }.items()
}

_log_level = choice("TAGLOOM_LOG_LEVEL", "warning", "info", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"run": {"()": lambda: logs.add_run}},
    "formatters": {
        "plain": {"format": "{asctime} {levelname} {name}{of_run}: {message}", "style": "{"},
        "json": {"()": logs.JsonFormatter},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "filters": ["run"],
            "formatter": choice("TAGLOOM_LOG_FORMAT", "plain", "json"),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": _log_level} for name in ("etl", "scheduling", "tags", "workbench")},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
