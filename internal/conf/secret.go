package conf

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var hiddenList = List("hive.conf.hidden.list", nil,
	"Further names, or prefixes of names, whose values are kept out of jobs, logs and listings.")

// servicePrefixes start the names of settings that are for reaching a service, and no task's business.
var servicePrefixes = []string{"javax.jdo.", "datanucleus.", "metastore.", "hive.", "hadoop.", "fs.", "dfs.", "yarn."}

// IsSecret reports whether name holds a credential that is not meant for tasks.
func (c *Conf) IsSecret(name string) bool {
	value, _ := c.Raw(name)
	return c.isSecret(name, value, hiddenList.Get(c))
}

// WithoutSecrets returns a copy that is fit for a job. What it keeps may still hold a password
// that the user handed to the job, so a log or a page needs [MaskPasswords] as well.
func (c *Conf) WithoutSecrets() *Conf {
	all, hidden := c.Map(), hiddenList.Get(c)
	maps.DeleteFunc(all, func(name, value string) bool { return c.isSecret(name, value, hidden) })
	return &Conf{shared: all}
}

func (c *Conf) isSecret(name, value string, hidden []string) bool {
	return looksSecret(name) || hasAnyPrefix(name, hidden) || HoldsPassword(value) && !c.isForTasks(name, value)
}

// isForTasks reports whether a value was set for the tasks to read: as their environment, or by the user for this job.
func (c *Conf) isForTasks(name, value string) bool {
	return strings.HasSuffix(name, ".env") || c.site[name] != value && !hasAnyPrefix(name, servicePrefixes)
}

// HoldsPassword reports whether [MaskPasswords] would change text.
func HoldsPassword(text string) bool { return MaskPasswords(text) != text }

// MaskPasswords puts *** for each password in a URL, a connection string, a command line or a list of properties.
func MaskPasswords(text string) string {
	if !mayHoldPassword(text) {
		return text
	}
	for _, pattern := range passwordPatterns() {
		text = pattern.ReplaceAllString(text, "${before}***${after}")
	}
	return text
}

// mayHoldPassword spares almost every run the compiling of the patterns.
func mayHoldPassword(text string) bool {
	if strings.Contains(text, "@") && (strings.Contains(text, "://") || strings.Contains(text, ":thin:")) {
		return true
	}
	if !strings.Contains(text, "=") && !strings.Contains(text, "--") {
		return false
	}
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"passw", "pwd", "secret", "token="}, func(word string) bool { return strings.Contains(text, word) })
}

var passwordPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const (
		assignment = `(?:password|passwd|pwd|secret)['"]?\s*=\s*|[?&;_-]token=|--password +`
		value      = `'[^']*'|"[^"]*"|['"]?[^\s&;'"]+`
	)
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)(?P<before>` + assignment + `)(?:` + value + `)`),
		regexp.MustCompile(`(?P<before>://[^/\s:@]*:|:thin:\w+/)[^/\s]+(?P<after>@)`),
	}
})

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
