package setup

import (
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"sqltoai/engine/textfile"
)

// Certificate is a server's.
type Certificate struct{ x509 *x509.Certificate }

// String describes the certificate in lines, for a person who has to decide on it.
func (c *Certificate) String() string {
	issuer := c.x509.Issuer.String()
	if issuer == c.x509.Subject.String() {
		issuer = "itself"
	}
	return fmt.Sprintf("  For:       %s\n  Signed by: %s\n  Expires:   %s\n  SHA-256:   %X", cmp.Or(c.x509.Subject.String(), strings.Join(c.x509.DNSNames, ", ")),
		issuer, c.x509.NotAfter.Format(time.DateOnly), sha256.Sum256(c.x509.Raw))
}

// IsTemporary reports whether it is the one that SQL Server makes anew at each start, having no other.
func (c *Certificate) IsTemporary() bool {
	return c.x509.Subject.CommonName == "SSL_Self_Signed_Fallback"
}

// Save writes the certificate into a folder, under a name that no other has, and returns its path.
func (c *Certificate) Save(folder string) (string, error) {
	sum := sha256.Sum256(c.x509.Raw)
	path := filepath.Join(folder, fmt.Sprintf("server-%x.pem", sum[:4]))
	return path, textfile.Write(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.x509.Raw}))
}
