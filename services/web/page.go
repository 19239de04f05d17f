package web

import (
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"signwire/services/bulletin"
)

//go:embed page
var pageFiles embed.FS

const (
	// With Trusted Types and no policy, no script can turn a string into markup.
	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; media-src blob:; " +
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
	// Another site must not lay its own page over one that holds the operator's token.
	unframedPolicy = pagePolicy + "; frame-ancestors 'none'"
)

// pageView is what a page's template is given.
type pageView struct {
	Channels []listed
	// The one that ?channel= names, or else [Site.firstChannel]. A player waits for one that is not on air.
	Chosen     listed
	TestSignal bool
}

// addPage serves the pages, and the files that they and a station's own page load.
func (s *Site) addPage(routes *http.ServeMux) {
	templates := template.Must(template.ParseFS(pageFiles, "page/*.html"))
	page := func(file, policy string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("Referrer-Policy", "same-origin")
			view, found := s.viewOf(r.URL.Query().Get("channel"))
			if !found {
				w.WriteHeader(http.StatusNotFound)
			}
			_ = templates.ExecuteTemplate(w, file, view) // It fails only when the client has gone.
		}
	}
	routes.Handle("GET /{$}", page("index.html", pagePolicy))
	routes.Handle("GET /embed", page("embed.html", pagePolicy))
	routes.Handle("GET /console", page("console.html", unframedPolicy))
	routes.Handle("GET /station", page("station.html", unframedPolicy))
	routes.Handle("GET /try", page("try.html", unframedPolicy))
	routes.HandleFunc("GET /page/{file}", servePageFile)
	routes.Handle("GET /alphabet/{file}", letterPictures())
}

// viewOf reports false if a channel is named and is not listed.
func (s *Site) viewOf(name string) (view pageView, found bool) {
	view = pageView{Channels: s.listing(), Chosen: listed{Name: name, Title: name}}
	name = cmp.Or(name, s.firstChannel(view.Channels))
	i := slices.IndexFunc(view.Channels, func(c listed) bool { return c.Name == name })
	if i < 0 {
		return view, name == ""
	}
	view.Chosen = view.Channels[i]
	if channel := s.find(view.Chosen.Name); channel != nil {
		view.TestSignal = channel.OnAir.Status().TestSignal
	}
	return view, true
}

// firstChannel names the first channel that needs no token, or else the first of all. The config file's come first, in
// its order.
func (s *Site) firstChannel(channels []listed) (name string) {
	var names []string
	if s.Registry != nil {
		names = s.Registry.Declared()
	}
	for _, c := range channels {
		names = append(names, c.Name)
	}
	for _, candidate := range names {
		i := slices.IndexFunc(channels, func(c listed) bool { return c.Name == candidate })
		if i >= 0 && !channels[i].Protected {
			return candidate
		}
		if i >= 0 {
			name = cmp.Or(name, candidate)
		}
	}
	return name
}

// letterPictures serves A.jpg to Z.jpg, which are drawn when the first is asked for.
func letterPictures() http.HandlerFunc {
	pictures := sync.OnceValue(bulletin.Letters)
	return func(w http.ResponseWriter, r *http.Request) {
		letter, isJPEG := strings.CutSuffix(r.PathValue("file"), ".jpg")
		picture := pictures()[letter]
		if !isJPEG || picture == nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "image/jpeg")
		w.Header().Set("Cache-Control", "max-age=3600")
		_, _ = w.Write(picture) // It fails only when the client has gone.
	}
}

func servePageFile(w http.ResponseWriter, r *http.Request) {
	file := path.Base(r.PathValue("file"))
	// A template served from here would lack its page's policy.
	if !slices.Contains([]string{".js", ".css", ".svg"}, path.Ext(file)) {
		http.NotFound(w, r)
		return
	}
	// A browser imports a module from another origin only with this.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	http.ServeFileFS(w, r, pageFiles, "page/"+file)
}
