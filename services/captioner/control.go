package captioner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/desk"
	"signwire/translator/spelled"
)

// These keep the settings, which stages read four times a second, small.
const (
	maxAddedTerms    = 500
	longestAddedTerm = 200
)

// largestControl is more than the route lets in, with a mended sentence.
const largestControl = 8 << 10

// control carries out an operator's command. The next step logs and answers it.
func (h *holder) control(control *pb.Control) {
	if control.GetRequest() == "" || control.GetHeader().GetCaptureTime() == nil || proto.Size(control) > largestControl {
		h.wiring.Dropped(bus.Control, "malformed")
		return
	}
	if slices.ContainsFunc(h.recent.actions, answers(control)) {
		return
	}
	settings := proto.CloneOf(h.settings)
	entry, refusal := h.carryOut(control, settings)
	if !proto.Equal(settings, h.settings) {
		h.settings, h.next.airing.Settings = settings, settings
	}

	// The log has the text that came of it.
	control.Mended = nil
	action := &pb.Action{Header: &pb.Header{CaptureTime: timestamppb.Now()}, Control: control, Machine: entry.Machine, Text: control.GetText()}
	if refusal != nil {
		action.Refused, action.Refusal = refusal.Error(), refusalOf(refusal)
	} else if entry.ID != "" {
		control.Sentence = entry.ID
		if entry.Fate != captioner.Dropped {
			action.Text = entry.Text
		}
	}
	h.recent.actions, h.next.airing.Answers = append(h.recent.actions, action), append(h.next.airing.Answers, action)
}

func answers(control *pb.Control) func(*pb.Action) bool {
	return func(action *pb.Action) bool { return action.GetControl().GetRequest() == control.GetRequest() }
}

func refusalOf(err error) pb.Refusal {
	switch {
	case errors.Is(err, captioner.ErrUnknown):
		return pb.Refusal_REFUSAL_NO_SUCH_SENTENCE
	case errors.Is(err, captioner.ErrNotNow):
		return pb.Refusal_REFUSAL_NOT_NOW
	case errors.Is(err, captioner.ErrSwears):
		return pb.Refusal_REFUSAL_SWEARS
	}
	return pb.Refusal_REFUSAL_INVALID
}

// carryOut changes the gate and the settings, and returns the sentence concerned, if any.
func (h *holder) carryOut(control *pb.Control, settings *pb.Settings) (entry captioner.Entry, err error) {
	if time.Since(control.GetHeader().GetCaptureTime().AsTime()) > desk.CommandLife {
		return entry, fmt.Errorf("%w: the command took more than %v to arrive", captioner.ErrNotNow, desk.CommandLife)
	}
	id, text := control.GetSentence(), control.GetText()
	target := captioner.Target{ID: id, By: cmp.Or(control.GetBy(), control.GetFrom()), Revision: control.Revision}
	switch command := control.GetCommand(); command {
	case pb.Command_COMMAND_HOLD, pb.Command_COMMAND_RELEASE:
		settings.Held = command == pb.Command_COMMAND_HOLD
		h.gate.Hold(settings.Held)
		return entry, nil
	case pb.Command_COMMAND_PIN:
		if box := control.GetBox(); box != nil && !captioner.InPicture(box) {
			return entry, fmt.Errorf("%w: the box is not a part of the picture", captioner.ErrInvalid)
		}
		settings.Pin = control.GetBox()
		return entry, nil
	case pb.Command_COMMAND_GLOSSARY:
		return entry, h.changeGlossary(settings, strings.Join(strings.Fields(text), " "), control.GetRemove())
	case pb.Command_COMMAND_REVISE:
		if text != "" {
			err = h.gate.CheckText(text)
		}
		return entry, err
	case pb.Command_COMMAND_OPEN:
		return h.gate.Open(target)
	case pb.Command_COMMAND_CLOSE:
		return h.gate.Close(target)
	case pb.Command_COMMAND_APPROVE:
		return h.gate.Approve(id)
	case pb.Command_COMMAND_DROP:
		entry, err = h.gate.Drop(id)
	case pb.Command_COMMAND_EDIT:
		entry, err = h.gate.Edit(target, text)
	case pb.Command_COMMAND_PICK:
		entry, err = h.gate.Pick(target, int(control.GetWord()), text, control.GetMended())
	case pb.Command_COMMAND_TYPE:
		entry, err = h.gate.Type(text)
	default:
		err = fmt.Errorf("%w: this release does not know it", captioner.ErrInvalid)
	}
	if err == nil && (entry.Edited || entry.Fate == captioner.Dropped) {
		settings.Correction = &pb.Correction{Made: timestamppb.Now(), Start: durationpb.New(entry.Start), Text: entry.Said()}
	}
	return entry, err
}

func (h *holder) changeGlossary(settings *pb.Settings, term string, remove bool) error {
	terms := slices.DeleteFunc(slices.Clone(settings.GetGlossary()), func(old string) bool { return strings.EqualFold(old, term) })
	switch {
	case term == "":
		return fmt.Errorf("%w: the text is empty", captioner.ErrInvalid)
	case remove && len(terms) == len(settings.GetGlossary()):
		return fmt.Errorf("%w: %.40q is not one of the added terms", captioner.ErrInvalid, term)
	case remove:
	case len(terms) >= maxAddedTerms:
		return fmt.Errorf("%w: %d terms have been added; move them to the glossary file", captioner.ErrNotNow, maxAddedTerms)
	case len(term) > longestAddedTerm:
		return fmt.Errorf("%w: the term is longer than %d bytes", captioner.ErrInvalid, longestAddedTerm)
	default:
		if err := spelled.CheckTerm(term); err != nil {
			return fmt.Errorf("%w: %w", captioner.ErrInvalid, err)
		}
		terms = append(terms, term)
	}
	if err := h.added.SetAdded(terms); err != nil {
		return fmt.Errorf("%w: %w", captioner.ErrInvalid, err)
	}
	settings.Glossary = terms
	return nil
}
