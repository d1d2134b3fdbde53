package conf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxIncludeDepth stops a file that includes itself.
const maxIncludeDepth = 16

// Load reads the site files, then the extra files; a later file wins unless an earlier one said final.
//
// The site files are core-, hdfs-, yarn- and mapred-site.xml in $HADOOP_CONF_DIR (or $HADOOP_HOME/etc/hadoop),
// hive-site.xml in $HIVE_CONF_DIR (or $HIVE_HOME/conf, or beside Hadoop's) and howdah-site.xml in [Home].
// Any of them may be absent. The -Dname=value words of $HOWDAH_OPTS override all files.
func Load(extra ...string) (*Conf, error) {
	l := loader{values: map[string]string{}, final: map[string]bool{}}
	for _, file := range siteFiles() {
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := l.read(file, 0); err != nil {
			return nil, err
		}
	}
	site := maps.Clone(l.values)
	for _, file := range extra {
		if err := l.read(file, 0); err != nil {
			return nil, err
		}
	}
	c := &Conf{shared: l.values, site: site}
	return c, c.assignEnvironment()
}

func siteFiles() []string {
	var files []string
	hadoop := confDir("HADOOP_CONF_DIR", "HADOOP_HOME", "etc/hadoop")
	if hadoop != "" {
		for _, name := range []string{"core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml", "hive-site.xml"} {
			files = append(files, filepath.Join(hadoop, name))
		}
	}
	if hive := confDir("HIVE_CONF_DIR", "HIVE_HOME", "conf"); hive != "" && hive != hadoop {
		files = append(files, filepath.Join(hive, "hive-site.xml"))
	}
	if home, err := Home(); err == nil {
		files = append(files, filepath.Join(home, "howdah-site.xml"))
	}
	return files
}

func confDir(variable, homeVariable, underHome string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	if home := os.Getenv(homeVariable); home != "" {
		return filepath.Join(home, underHome)
	}
	return ""
}

type loader struct {
	values map[string]string
	final  map[string]bool
}

// element is any of <configuration>, <property>, <xi:include> and <xi:fallback>.
type element struct {
	XMLName   xml.Name
	Name      string    `xml:"name"`
	Value     string    `xml:"value"`
	Final     string    `xml:"final"`
	NameAttr  string    `xml:"name,attr"`
	ValueAttr string    `xml:"value,attr"`
	FinalAttr string    `xml:"final,attr"`
	Href      string    `xml:"href,attr"`
	Children  []element `xml:",any"`
}

func (l *loader) read(file string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: includes are nested more than %d deep", file, maxIncludeDepth)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("read configuration: %w", err)
	}
	decoder := xml.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = decodeCharset
	var root element
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: no <configuration> element", file)
	} else if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if name := root.XMLName.Local; name != "configuration" && depth == 0 {
		return fmt.Errorf("%s: the outermost element is <%s>, not <configuration>", file, name)
	}
	return l.apply(root, file, depth)
}

func decodeCharset(label string, input io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(label), "utf") {
		return input, nil // the byte order mark has decided
	}
	encoding, err := ianaindex.IANA.Encoding(label)
	if err != nil || encoding == nil {
		return nil, errors.New("unknown encoding; save the file as UTF-8")
	}
	return encoding.NewDecoder().Reader(input), nil
}

func (l *loader) apply(e element, file string, depth int) error {
	switch e.XMLName.Local {
	case "property":
		l.set(Canonical(e.Name+e.NameAttr), e.Value+e.ValueAttr, strings.TrimSpace(e.Final+e.FinalAttr) == "true")
		return nil
	case "include":
		included := strings.TrimPrefix(e.Href, "file:")
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(file), included)
		}
		// The only child of an include is its fallback.
		if err := l.read(included, depth+1); !errors.Is(err, fs.ErrNotExist) || len(e.Children) == 0 {
			return err
		}
	}
	for _, child := range e.Children {
		if err := l.apply(child, file, depth); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) set(name, value string, final bool) {
	if name == "" || l.final[name] {
		return
	}
	if value != "" {
		l.values[name] = value
	}
	l.final[name] = final
}
