"""One-time links. Only someone who can reach the database, through the command line, can make one."""

from sqlmodel import col, delete, select

from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import LOCAL_TOKEN, Account, Token
from keytrack_api.access.tokens import digest, issue_token

LOCAL_OPERATOR = "Local operator"


async def has_password(context: Context) -> bool:
    """Whether any operator has a password."""
    query = select(Account.id).where(Account.role == "operator", col(Account.password_hash).is_not(None))
    async with context.db.read() as session:
        return (await session.exec(query.limit(1))).first() is not None


async def setup_link(context: Context) -> str:
    """A one-time link that creates an operator, or gives the one of the same name a new password."""
    async with context.db.write() as transaction:
        _, secret = issue_token(transaction, "setup")
        await transaction.commit()
    return context.settings.link(f"/#setup={secret}")


async def first_operator(transaction: Transaction) -> Account:
    """The oldest operator. If there is none, one without a password is made."""
    operators = select(Account).where(Account.role == "operator", ~col(Account.blocked))
    first = (await transaction.exec(operators.order_by(col(Account.created_at)).limit(1))).first()
    account = first or Account(role="operator", name=LOCAL_OPERATOR)
    transaction.add(account)
    await transaction.flush()
    return account


async def local_token(context: Context) -> str:
    """Issues an API token for the first operator, and returns its secret."""
    async with context.db.write() as transaction:
        account = await first_operator(transaction)
        _, secret = issue_token(transaction, "api", account.id, LOCAL_TOKEN)
        await transaction.commit()
    return secret


async def end_token(context: Context, secret: str) -> None:
    async with context.db.write() as transaction:
        await transaction.exec(delete(Token).where(col(Token.digest) == digest(secret)))
        await transaction.commit()


async def sign_in_secret(context: Context) -> str:
    """Issues a secret that signs in once as the first operator. Earlier ones stop working."""
    async with context.db.write() as transaction:
        account = await first_operator(transaction)
        await transaction.exec(delete(Token).where(col(Token.kind) == "link"))
        _, secret = issue_token(transaction, "link", account.id)
        await transaction.commit()
    return secret
