package bus

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"signwire/test/bustest"
	"signwire/test/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// certify returns a new authority, and a certificate from it that serves for either end of a loopback connection.
func certify(t *testing.T) Files {
	write := func(kind string, der []byte) string {
		return testkit.TempFile(t, "file", pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	signer, key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "A station's CA"}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{NotAfter: authority.NotAfter, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	return Files{
		CA:   write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, authority, authority, signer.Public(), signer))),
		Cert: write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), signer))),
		Key:  write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))),
	}
}

// operate returns the options of a server that takes only an operator's users, and one user's credentials.
func operate(t *testing.T) (adjust func(*server.Options), creds string) {
	operator, resolver := must(nkeys.CreateOperator()), &server.MemAccResolver{}
	addAccount := func(limits jwt.JetStreamLimits) (nkeys.KeyPair, string) {
		key := must(nkeys.CreateAccount())
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		claims.Limits.JetStreamLimits = limits
		require.NoError(t, resolver.Store(claims.Subject, must(claims.Encode(operator))))
		return key, claims.Subject
	}
	_, system := addAccount(jwt.JetStreamLimits{})
	account, _ := addAccount(jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit})
	user := must(nkeys.CreateUser())
	claims := jwt.NewUserClaims(must(user.PublicKey()))
	// These are the permissions that docs/security.md gives.
	claims.Pub.Allow.Add("signwire.>", "$JS.API.>", "$JS.ACK.>", "$KV.>", "_INBOX.>")
	claims.Sub.Allow.Add("signwire.>", "_INBOX.>")
	trusted := must(jwt.DecodeOperatorClaims(must(jwt.NewOperatorClaims(must(operator.PublicKey())).Encode(operator))))
	return func(options *server.Options) {
		options.TrustedOperators, options.AccountResolver, options.SystemAccount = []*jwt.OperatorClaims{trusted}, resolver, system
	}, testkit.TempFile(t, "file", must(jwt.FormatUserConfig(must(claims.Encode(account)), must(user.Seed()))))
}

func TestCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	ours, theirs := certify(t), certify(t)
	secure := func(verify bool) func(*server.Options) {
		return func(options *server.Options) {
			options.TLSConfig = must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: ours.Cert, KeyFile: ours.Key, CaFile: ours.CA, Verify: verify}))
			options.TLSVerify, options.TLSTimeout = verify, patience.Seconds()
		}
	}
	operated, creds := operate(t)
	_, strangers := operate(t)
	type login struct {
		user string
		Files
	}
	for name, c := range map[string]struct {
		server      func(*server.Options)
		right, bad  login
		explanation string
	}{
		"password": {
			func(o *server.Options) { o.Username, o.Password = "me", "s3cret/" },
			login{user: "me:s3cret%2F@"}, login{user: "me:s3cret@"}, "authorization violation",
		},
		"token":      {func(o *server.Options) { o.Authorization = "s3cret" }, login{user: "s3cret@"}, login{user: "s3cret2@"}, "authorization violation"},
		"creds":      {operated, login{Files: Files{Creds: creds}}, login{Files: Files{Creds: strangers}}, "authorization violation"},
		"authority":  {secure(false), login{Files: Files{CA: ours.CA}}, login{Files: Files{CA: theirs.CA}}, "unknown authority"},
		"client":     {secure(true), login{Files: ours}, login{Files: Files{CA: ours.CA}}, "certificate required"},
		"clear text": {func(*server.Options) {}, login{}, login{Files: Files{CA: ours.CA}}, "secure connection not available"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := bustest.StartWith(t, c.server).URL
			enter := func(as login) *Bus {
				options := Options{Addresses: strings.Replace(address, "://", "://"+as.user, 1), Files: as.Files}
				bus := must(Join(options, &tally{drops: map[string]int{}}, quiet))
				t.Cleanup(func() { require.NoError(t, bus.Close()) })
				return bus
			}
			admitted := enter(c.right)
			channel := must(admitted.Channel("news"))
			storeCue(t, channel, "a")
			require.Equal(t, []string{"a"}, storedCues(t, channel))
			require.NoError(t, admitted.Leases("ingest").Write(t.Context(), "news", []byte("{}"), 0))

			refused := enter(c.bad)
			require.Eventually(t, func() bool {
				return refused.Err() != nil && strings.Contains(strings.ToLower(refused.Err().Error()), c.explanation)
			}, patience, time.Millisecond)
			require.NotContains(t, refused.Err().Error(), "s3cret")
		})
	}
}

func TestRenewedCredentialsAreUsedWithoutARestart(t *testing.T) {
	t.Parallel()
	operated, renewed := operate(t)
	_, creds := operate(t)
	bus := must(Join(Options{Addresses: bustest.StartWith(t, operated).URL, Files: Files{Creds: creds}}, nil, quiet))
	t.Cleanup(func() { require.NoError(t, bus.Close()) })
	require.Error(t, bus.Err())
	require.NoError(t, os.Rename(renewed, creds))
	require.Eventually(t, func() bool { return bus.Err() == nil }, patience, time.Millisecond)
}

func TestUnusableOptionsAreRefusedByName(t *testing.T) {
	files, junk := certify(t), testkit.TempFile(t, "file", []byte("s3cret"))
	for want, options := range map[string]Options{
		"--nats-creds: open":                 {Files: Files{Creds: junk + ".gone"}},
		"does not hold a user's JWT":         {Files: Files{Creds: junk}},
		"holds no certificate":               {Files: Files{CA: junk}},
		"both --nats-cert and --nats-key":    {Files: Files{Cert: files.Cert}},
		"are not a certificate and its key":  {Files: Files{Cert: files.CA, Key: files.Key}},
		"give --nats-replicas from 1 to 5":   {Copies: 6},
		"give --keep a second or more, such": {Keep: time.Millisecond},
	} {
		_, err := Join(options, nil, quiet)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "s3cret")
	}
}
