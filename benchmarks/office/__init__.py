"""A stock Django admin on loopback: four plain models, and a user who is always logged in."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings

_DJANGO = [f"django.contrib.{name}" for name in ("admin", "auth", "contenttypes", "sessions")]


def logged_in(respond):
    def middleware(request):
        from django.contrib.auth.models import User

        request.user = User.objects.get()
        return respond(request)

    return middleware


@contextmanager
def office() -> Iterator[str]:
    """Its address. Django is set up once in a process, so this can be entered once."""
    with tempfile.TemporaryDirectory() as folder:
        _set_up(f"{folder}/office.db")
        from django.contrib.staticfiles.handlers import StaticFilesHandler
        from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
        from django.core.wsgi import get_wsgi_application

        with ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler) as server:
            server.set_app(StaticFilesHandler(get_wsgi_application()))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield f"http://127.0.0.1:{server.server_port}/admin/"
            server.shutdown()


def _set_up(database: str) -> None:
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    settings.configure(
        SECRET_KEY="office",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF="benchmarks.office.urls",
        STATIC_URL="/static/",
        LOGGING_CONFIG=None,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
        INSTALLED_APPS=[
            *_DJANGO,
            "django.contrib.messages",
            "django.contrib.staticfiles",
            __name__,
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            f"{__name__}.logged_in",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
    )
    django.setup()
    from django.contrib.auth.models import User
    from django.core.management import call_command

    call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=True)
    User.objects.create_superuser("clerk")
