"""One-time links. Only someone who can reach the database, through the command line, can make one."""

from sqlmodel import col, delete, select

from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import LOCAL_TOKEN, Account, Token
from keytrack_api.access.tokens import digest, issue

LOCAL_OPERATOR = "Local operator"


async def has_password(context: Context) -> bool:
    query = select(Account.id).where(Account.role == "operator", col(Account.password_hash).is_not(None))
    async with context.db.read() as session:
        return (await session.exec(query.limit(1))).first() is not None


async def setup_link(context: Context) -> str:
    """Creates an operator, or gives the one of the same name a new password."""
    async with context.db.write() as transaction:
        _, secret = issue(transaction, "setup")
        await transaction.commit()
    return context.settings.link(f"/#setup={secret}")


async def _first_operator(transaction: Transaction) -> Account:
    """If there is none, one without a password is made."""
    operators = select(Account).where(Account.role == "operator", ~col(Account.blocked))
    first = (await transaction.exec(operators.order_by(col(Account.created_at)).limit(1))).first()
    account = first or Account(role="operator", name=LOCAL_OPERATOR)
    transaction.add(account)
    await transaction.flush()
    return account


async def local_token(context: Context) -> str:
    """An API token of the first operator."""
    async with context.db.write() as transaction:
        account = await _first_operator(transaction)
        _, secret = issue(transaction, "api", account.id, LOCAL_TOKEN)
        await transaction.commit()
    return secret


async def end_token(context: Context, secret: str) -> None:
    async with context.db.write() as transaction:
        await transaction.exec(delete(Token).where(col(Token.digest) == digest(secret)))
        await transaction.commit()


async def sign_in_secret(context: Context) -> str:
    """Signs in once as the first operator."""
    async with context.db.write() as transaction:
        account = await _first_operator(transaction)
        await transaction.exec(delete(Token).where(col(Token.kind) == "link"))
        _, secret = issue(transaction, "link", account.id)
        await transaction.commit()
    return secret
