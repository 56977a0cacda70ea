package pseudonym

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"strings"

	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/textfile"
)

// A key file is one line: the format's name, 32 random bytes in hex, and their CRC-32 in hex.
const (
	keyFormatPrefix = "sqltoai-masking-key-v"
	keyFormat       = keyFormatPrefix + "1"
	keyBytes        = 32
	maxKeyFileBytes = 4096
)

type key []byte

// derive returns a key that serves one purpose and tells nothing about the others.
func (k key) derive(purpose string) key {
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

func (k key) line() string {
	return fmt.Sprintf("%s %x %08x", keyFormat, []byte(k), crc32.ChecksumIEEE(k))
}

// loadKey reads the key, or makes the state folder's own at first use. The caller holds the store's lock.
func loadKey(stateDir, path string, shown *store) (key, error) {
	own := config.Default(stateDir).Anonymizer.KeyFile
	if path == "" {
		path = own
	}
	text, err := textfile.Read(path, maxKeyFileBytes)
	switch {
	case err == nil:
		return parseKey(text, path)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case filepath.Clean(path) != own:
		return nil, fault.New(fault.BadArgument, "The masking key %s, which key_file under [anonymizer] names, is missing. "+
			"Copy your team's key there, or remove key_file to have a key made as %s.", path, own)
	case !shown.header.empty():
		return nil, fault.New(fault.BadArgument, "The masking key %s is missing, but pseudonyms have been shown. Restore it; "+
			"or delete %s to start with a new key, and use no pseudonym from before.", path, shown.path)
	}
	made := make(key, keyBytes)
	rand.Read(made)
	return made, textfile.Write(path, []byte(made.line()+"\n"))
}

func parseKey(text, path string) (key, error) {
	fields := strings.Fields(strings.ToLower(text))
	if len(fields) == 3 {
		secret, err := hex.DecodeString(fields[1])
		if err == nil && len(secret) == keyBytes && key(secret).line() == strings.Join(fields, " ") {
			return secret, nil
		}
	}
	if len(fields) > 1 && fields[0] != keyFormat && strings.HasPrefix(fields[0], keyFormatPrefix) {
		return nil, fault.New(fault.BadArgument, "The masking key %s is from a newer release. Upgrade sqltoai.", path)
	}
	return nil, fault.New(fault.BadArgument, "The masking key %s is damaged, or is no masking key. Restore it from a copy; "+
		"or delete it and the file %s in the state folder to start with a new key, and use no pseudonym from before.", path, storeName)
}
