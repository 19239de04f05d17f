package web

import (
	"embed"
	"html/template"
	"net/http"
)

//go:embed page
var pageFiles embed.FS

// addPage serves the player at /, on the channel named by ?channel= or else the first.
func (s Site) addPage(routes *http.ServeMux) {
	index := template.Must(template.ParseFS(pageFiles, "page/index.html"))
	var names []string
	for _, channel := range s.Channels {
		names = append(names, channel.bus.Name())
	}

	routes.Handle("GET /page/{file}", http.FileServerFS(pageFiles))
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		chosen := s.Channels[0]
		if name := r.URL.Query().Get("channel"); name != "" {
			if chosen = s.find(name); chosen == nil {
				http.Error(w, "there is no such channel", http.StatusNotFound)
				return
			}
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'self'")
		// It fails only when the client has gone.
		_ = index.Execute(w, map[string]any{"Channels": names, "Channel": chosen.bus.Name(), "TestSignal": chosen.currentStatus().TestSignal})
	})
}
