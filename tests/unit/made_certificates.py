"""Real certificates with whatever dates and signers a test needs."""

import base64
from datetime import datetime, timedelta, timezone

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Made:
    """`start` and `end` are days from now. Without a `signer` it is a root CA."""

    def __init__(self, name, signer=None, start=-100, end=265, ca=False, names=()):
        self.private = ec.generate_private_key(ec.SECP256R1())
        self.subject = x509.Name.from_rfc4514_string(f"CN={name}")
        now = datetime.now(timezone.utc)
        builder = (
            x509.CertificateBuilder()
            .subject_name(self.subject)
            .issuer_name((signer or self).subject)
            .public_key(self.private.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now + timedelta(days=start))
            .not_valid_after(now + timedelta(days=end))
            .add_extension(x509.BasicConstraints(ca=ca or signer is None, path_length=None), True)
        )
        if names:
            builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, names)), False)
        certificate = builder.sign((signer or self).private, hashes.SHA256())
        pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
        self.pem = certificate.public_bytes(pem).decode()
        self.key = self.private.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, plain).decode()


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def kubeconfig(authority, client):
    return (
        f"clusters:\n- cluster:\n    certificate-authority-data: {encoded(authority.pem)}\n"
        f"    server: https://api.lab.test:6443\nusers:\n- user:\n    client-certificate-data: {encoded(client.pem)}\n"
        f"    client-key-data: {encoded(client.key)}\n"
    )
