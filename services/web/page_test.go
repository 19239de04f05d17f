package web

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func getPage(path string) *httptest.ResponseRecorder {
	routes, response := http.NewServeMux(), httptest.NewRecorder()
	new(Site).addPage(routes)
	routes.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func TestOnlyTheViewersPagesCanBeFramed(t *testing.T) {
	for path, policy := range map[string]string{"/": pagePolicy, "/embed": pagePolicy, "/console": unframedPolicy, "/try": unframedPolicy} {
		page := getPage(path)
		require.Equal(t, http.StatusOK, page.Code, path)
		require.Contains(t, page.Body.String(), "</html>", path)
		require.Equal(t, policy, page.Header().Get("Content-Security-Policy"), path)
	}
	for _, path := range []string{"/page/console.html", "/page/try.html", "/page/..%2Fpage.go", "/page/absent.js"} {
		require.Equal(t, http.StatusNotFound, getPage(path).Code, path)
	}
}

func TestThePageSaysWhenAChannelIsNotThere(t *testing.T) {
	require.Contains(t, getPage("/").Body.String(), "No channel is on air")
	page := getPage("/?channel=%22%3E%3Cb%3E")
	require.Equal(t, http.StatusNotFound, page.Code)
	require.NotContains(t, page.Body.String(), "<b>")
}

func TestEveryModuleOfThePlayerIsPreloaded(t *testing.T) {
	page, imports := getPage("/").Body.String(), regexp.MustCompile(`from "\./(.+)"`)
	for modules := []string{"viewer.js"}; len(modules) > 0; modules = modules[1:] {
		source, err := pageFiles.ReadFile("page/" + modules[0])
		require.NoError(t, err)
		require.Contains(t, page, `"page/`+modules[0]+`"`)
		for _, found := range imports.FindAllSubmatch(source, -1) {
			modules = append(modules, string(found[1]))
		}
	}
}
