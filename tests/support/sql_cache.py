"""One cache of compiled SQL for all tests, whose new engines would otherwise compile everything again."""

from sqlalchemy import Engine, event
from sqlalchemy.util import LRUCache


class _ByDialectName(LRUCache):
    """SQLAlchemy's keys begin with an engine's own dialect object. This cache uses the dialect's name."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


def share_compiled_sql():
    cache = _ByDialectName(5000)
    event.listen(
        Engine, "engine_connect", lambda connection: connection.execution_options(compiled_cache=cache)
    )
