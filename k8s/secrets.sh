#!/bin/sh
# Prints fresh Secrets for the manifests, with MAIN_SOURCE as the source of the channel main:
#
#   MAIN_SOURCE=rtsp://encoder.example/news k8s/secrets.sh | kubectl create -f -
set -eu
: "${MAIN_SOURCE:?set it to the feed address of the channel main}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

quietly() { "$@" 2>errors || { cat errors >&2; exit 1; }; }
key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'

# The authority's key is thrown away, so this one certificate is all that it ever signs.
quietly openssl req -x509 $key -days 3650 -subj '/CN=signwire NATS authority' -keyout ca.key -out ca.crt
quietly openssl req $key -subj /CN=nats -keyout tls.key -out request
# A server is a client too, on its routes. Loopback is for kubectl port-forward.
cat >extensions <<END
subjectAltName = DNS:*.nats.signwire.svc, DNS:localhost, IP:127.0.0.1
extendedKeyUsage = serverAuth, clientAuth
END
quietly openssl x509 -req -in request -CA ca.crt -CAkey ca.key -CAcreateserial -days 3650 -extfile extensions -out tls.crt

# NATS would read a password that starts with a digit as a number.
printf 'p%s' "$(openssl rand -hex 24)" >password
printf %s "$(openssl rand -hex 16)" >SIGNWIRE_OPERATOR_TOKEN
printf %s "$(openssl rand -hex 16)" >token
printf %s "$(openssl rand -hex 16)" >SIGNWIRE_SECRET_KEY
printf %s "$MAIN_SOURCE" >MAIN_SOURCE

secret() {
	printf -- '---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s, namespace: signwire}\ntype: %s\ndata:\n' "$1" "$2"
	shift 2
	for file; do
		printf '  %s: "%s"\n' "$file" "$(openssl base64 -A -in "$file")"
	done
}

secret nats Opaque password
secret nats-tls kubernetes.io/tls ca.crt tls.crt tls.key
secret sources Opaque MAIN_SOURCE
secret tokens Opaque SIGNWIRE_OPERATOR_TOKEN
secret stages Opaque token
secret secret-key Opaque SIGNWIRE_SECRET_KEY
