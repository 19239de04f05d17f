package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
)

// KeyVariable holds the key that the processes of a fleet share.
const KeyVariable = "SIGNWIRE_SECRET_KEY"

const sealedPrefix = "sealed:"

// Keys encrypt a secret that one process stores for another. Each key is text that cannot be guessed.
type Keys struct {
	// A secret is sealed under each of these, so that any one of them opens it.
	Sealing []string
	// These only open what was sealed earlier.
	Earlier []string
	// Every process that needs the secrets is known to have one of the sealing keys.
	Shared bool
}

// IsSealed reports whether a text came from [Keys.Seal].
func IsSealed(text string) bool { return strings.HasPrefix(text, sealedPrefix) }

// Seal encrypts a secret with AES-GCM. It opens only for the same owner, such as a channel's name.
func (k Keys) Seal(text, owner string) (string, error) {
	if len(k.Sealing) == 0 {
		return "", errors.New("there is no key to encrypt it with: give the captioner and ingest the same " + KeyVariable)
	}
	var boxes []string
	for _, key := range k.Sealing {
		aead, err := cipherOf(key)
		if err != nil {
			return "", err
		}
		boxes = append(boxes, base64.RawURLEncoding.EncodeToString(aead.Seal(nil, nil, []byte(text), []byte(owner))))
	}
	return sealedPrefix + strings.Join(boxes, "."), nil
}

// Open undoes Seal.
func (k Keys) Open(sealed, owner string) (string, error) {
	for _, key := range slices.Concat(k.Sealing, k.Earlier) {
		aead, err := cipherOf(key)
		if err != nil {
			return "", err
		}
		for box := range strings.SplitSeq(strings.TrimPrefix(sealed, sealedPrefix), ".") {
			data, _ := base64.RawURLEncoding.DecodeString(box) // What is not base64 does not open.
			if text, err := aead.Open(nil, nil, data, []byte(owner)); err == nil {
				return string(text), nil
			}
		}
	}
	return "", errors.New("it was encrypted with a key that this process lacks: " +
		"give the captioner and ingest the same " + KeyVariable + ", and set it again")
}

func cipherOf(key string) (cipher.AEAD, error) {
	const aes256 = 32
	derived, err := hkdf.Key(sha256.New, []byte(key), nil, "signwire stored secrets", aes256)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
