"""A mail server on a free port. It prints the port, and then each message as a mail program would read it."""

import asyncio
import email
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult


class Printer:
    count = 0

    async def handle_DATA(self, _server, session, envelope):  # noqa: N802
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        headers = {name.lower(): str(value) for name, value in message.items()}
        headers["ehlo"] = session.host_name
        self.count += 1
        read = {**headers, "rcpt": envelope.rcpt_tos, "body": message.get_content(), "number": self.count}
        print(json.dumps(read), flush=True)
        return "250 OK"


def check(_server, _session, _envelope, _mechanism, given):
    return AuthResult(
        success=(given.login, given.password) == (b"robot", "pässword 1".encode()), handled=False
    )


async def main(security):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    if security != "plain":
        tls.load_cert_chain("mail.pem", "mail.key")
    options = {
        "plain": {},
        "starttls": {"tls_context": tls, "require_starttls": True, "auth_required": True},
        "tls": {"auth_require_tls": False, "auth_required": True},
    }[security]
    printer = Printer()
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(printer, hostname="localhost", authenticator=check, **options),
        "127.0.0.1",
        0,
        ssl=tls if security == "tls" else None,
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main(sys.argv[1]))
