package platform

import (
	"path/filepath"

	"github.com/howdah-mr/howdah/internal/catalog"
	"github.com/howdah-mr/howdah/internal/catalog/embedded"
	"github.com/howdah-mr/howdah/internal/catalog/metastore"
	"github.com/howdah-mr/howdah/internal/conf"
)

// NewCatalog returns the catalog that cfg chooses; home is howdah's. It connects to nothing yet. The caller closes it.
func NewCatalog(cfg *conf.Conf, home string) (catalog.Catalog, error) {
	if len(metastore.URIs.Get(cfg)) > 0 {
		return metastore.New(cfg)
	}
	return embedded.New(filepath.Join(home, "catalog.db")), nil
}
