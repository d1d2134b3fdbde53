package conf

import (
	"slices"
	"strings"
)

var hiddenList = List("hive.conf.hidden.list", nil,
	"Further names, or prefixes of names, whose values are kept out of jobs, logs and listings.")

// IsSecret reports whether name holds a credential.
func (c *Conf) IsSecret(name string) bool {
	return looksSecret(name) || hasAnyPrefix(name, hiddenList.Get(c))
}

// WithoutSecrets returns a copy that lacks every credential, fit for a job, a log or a page.
func (c *Conf) WithoutSecrets() *Conf {
	all, hidden := c.Map(), hiddenList.Get(c)
	for name := range all {
		if looksSecret(name) || hasAnyPrefix(name, hidden) {
			delete(all, name)
		}
	}
	return &Conf{shared: all}
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func looksSecret(name string) bool {
	name = strings.ToLower(name)
	for _, suffix := range [...]string{"password", "passwd", "secret", ".pwd", ".pass", "credential", "credentials", "accesskey", "accesskeyid"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	for _, part := range [...]string{"secret.key", "access.key", "account.key", "private.key", "encryption.key", "session.token", "fs.azure.sas"} {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}
