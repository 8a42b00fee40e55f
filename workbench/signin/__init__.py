"""Ways in: passwords, invitations and OpenID Connect."""
