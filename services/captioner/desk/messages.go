package desk

import (
	"strings"
	"time"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
)

type stateMessage struct {
	Type       string           `json:"type"`
	Held       bool             `json:"held"`
	Approval   bool             `json:"approval"`
	Delay      float64          `json:"delay"`
	Threshold  float64          `json:"threshold"`
	Pin        []float64        `json:"pin"`
	Glossary   []string         `json:"glossary"`
	Notice     captioner.Notice `json:"notice"`
	LiveNotice captioner.Notice `json:"live_notice"`
}

type clockMessage struct {
	Type string    `json:"type"`
	Live float64   `json:"live"`
	Air  float64   `json:"air"`
	Zero time.Time `json:"zero"`
}

type sentenceMessage struct {
	Type     string         `json:"type"`
	ID       string         `json:"id"`
	Start    float64        `json:"start"`
	End      float64        `json:"end"`
	Final    bool           `json:"final"`
	Fragment bool           `json:"fragment"`
	Fate     captioner.Fate `json:"fate"`
	Deadline *float64       `json:"deadline,omitempty"`
	Approved bool           `json:"approved"`
	Edited   bool           `json:"edited"`
	Typed    bool           `json:"typed"`
	Text     string         `json:"text"`
	Machine  string         `json:"machine"`
	Words    []deskWord     `json:"words"`

	Revision  uint32    `json:"revision"`
	ChangedBy string    `json:"changed_by,omitempty"`
	Editors   []string  `json:"editors,omitempty"`
	Expires   *float64  `json:"expires,omitempty"`
	Shown     []float64 `json:"shown,omitempty"`
}

type deskWord struct {
	subtitle.WordObject
	Hidden       bool     `json:"hidden"`
	Alternatives []string `json:"alternatives"`
}

// StageReport is how one stage is doing.
type StageReport struct {
	Name string
	// Nil if it is not heard from.
	Status *pb.Status
	// Its work on the last message that came by way of it, if any has.
	Stamp *pb.Stamp
}

type stagesMessage struct {
	Type   string         `json:"type"`
	Stages []stageMessage `json:"stages"`
}

type stageMessage struct {
	Stage  string   `json:"stage"`
	State  string   `json:"state"`
	Detail string   `json:"detail"`
	Wait   *float64 `json:"wait_ms,omitempty"`
	Work   *float64 `json:"work_ms,omitempty"`
}

// logLine is one command, beside what the machine said.
type logLine struct {
	Time    time.Time `json:"time"`
	Type    string    `json:"type"`
	ID      string    `json:"id,omitempty"`
	Machine string    `json:"machine,omitempty"`
	Text    string    `json:"text,omitempty"`
	Box     []float64 `json:"box,omitempty"`
	Remove  bool      `json:"remove,omitempty"`
	Refused string    `json:"refused,omitempty"`
	By      string    `json:"by,omitempty"`
	From    string    `json:"from,omitempty"`
}

func stateMessageOf(policy captioner.Policy, settings *pb.Settings, onAir, live captioner.Notice) stateMessage {
	return stateMessage{
		Type: "state", Held: settings.GetHeld(), Approval: policy.Approval, Delay: seconds(policy.Delay), Threshold: subtitle.Rounded(policy.LeastShown()),
		Pin: subtitle.Sides(settings.GetPin()), Glossary: append([]string{}, settings.GetGlossary()...), Notice: onAir, LiveNotice: live,
	}
}

func sentenceMessageOf(s *pb.DeskSentence) sentenceMessage {
	message := sentenceMessage{
		Type: "sentence", ID: s.GetId(), Start: seconds(s.GetStart().AsDuration()), End: seconds(s.GetEnd().AsDuration()),
		Final: s.GetFinal(), Fragment: s.GetFragment(), Fate: captioner.Fate(s.GetFate()), Approved: s.GetApproved(), Edited: s.GetEdited(),
		Typed: s.GetTyped(), Text: s.GetText(), Machine: s.GetMachine(), Words: []deskWord{},
		Revision: s.GetRevision(), ChangedBy: s.GetChangedBy(), Editors: s.GetEditors(),
	}
	if expires := s.GetExpires(); expires != nil {
		message.Expires = new(seconds(expires.AsDuration()))
	}
	if until := s.GetShownUntil(); until != nil {
		message.Shown = []float64{seconds(s.GetShownFrom().AsDuration()), seconds(until.AsDuration())}
	}
	if deadline := s.GetDeadline(); deadline != nil {
		message.Deadline = new(seconds(deadline.AsDuration()))
	}
	for _, word := range s.GetWords() {
		message.Words = append(message.Words, deskWord{
			subtitle.WordObject{Text: word.GetText(), Confidence: subtitle.Rounded(word.GetConfidence()), Doubtful: word.GetDoubtful()},
			word.GetHidden(), append([]string{}, word.GetAlternatives()...),
		})
	}
	return message
}

func stagesMessageOf(reports []StageReport) stagesMessage {
	message := stagesMessage{Type: "stages"}
	for _, report := range reports {
		stage := stageMessage{Stage: report.Name, State: "down", Detail: "not heard from"}
		if status := report.Status; status != nil {
			stage.State, stage.Detail = strings.ToLower(strings.TrimPrefix(status.GetState().String(), "STATE_")), status.GetDetail()
		}
		if stamp := report.Stamp; stamp != nil {
			received, started, finished := stamp.GetReceived().AsTime(), stamp.GetStarted().AsTime(), stamp.GetFinished().AsTime()
			stage.Wait, stage.Work = new(milliseconds(started.Sub(received))), new(milliseconds(finished.Sub(started)))
		}
		message.Stages = append(message.Stages, stage)
	}
	return message
}

func logLineOf(action *pb.Action) logLine {
	control := action.GetControl()
	return logLine{
		Time: control.GetHeader().GetCaptureTime().AsTime().Truncate(time.Millisecond), Type: commandName(control.GetCommand()),
		ID: control.GetSentence(), Machine: action.GetMachine(), Text: action.GetText(), Box: subtitle.Sides(control.GetBox()),
		Remove: control.GetRemove(), Refused: action.GetRefused(), By: control.GetBy(), From: control.GetFrom(),
	}
}

func commandName(command pb.Command) string {
	return strings.ToLower(strings.TrimPrefix(command.String(), "COMMAND_"))
}

func seconds(d time.Duration) float64      { return float64(d.Milliseconds()) / 1000 }
func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()/100) / 10 }
