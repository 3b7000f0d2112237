"""Passwords, stored as salted scrypt hashes."""

import asyncio
import hashlib
import secrets
from concurrent.futures import ThreadPoolExecutor

# A thread of its own: a flood of guesses then costs 16 MB and one core, and holds up nothing else.
_hasher = ThreadPoolExecutor(1, "scrypt")


async def hash_password(password: str, salt: str | None = None) -> str:
    salt = salt or secrets.token_hex(16)
    key = await asyncio.wrap_future(
        _hasher.submit(hashlib.scrypt, password.encode(), salt=salt.encode(), n=2**14, r=8, p=5)
    )
    return f"scrypt1${salt}${key.hex()}"


async def password_matches(password: str, stored: str | None) -> bool:
    """Takes as long when there is no stored hash, so the time does not tell which names exist."""
    computed = await hash_password(password, stored.split("$")[1] if stored else None)
    return secrets.compare_digest(computed, stored or "")
