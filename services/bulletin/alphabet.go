package bulletin

// stroke is the poses that the hands pass through: one for a letter that is held, more for H, J and a sign.
type stroke []pose

func dominant(s shape, t turn) hand { return hand{shape: s, turn: t} }

func base(s shape, t turn, at vec) hand { return hand{shape: s, turn: t, wrist: at, left: true} }

// touch puts a joint of the dominant hand on a point of the base hand.
func touch(d hand, j joint, b hand, on vec) pose { return pose{d.reaching(j, on), b} }

// rest has both arms hanging, with the hands below the picture.
func rest() pose {
	down := turn{twist: 130, pitch: 30, lean: 150}
	return pose{
		hand{shape: relaxed(), turn: down, wrist: vec{-1.75, -5.3, 1.2}},
		base(relaxed(), down, vec{1.75, -5.3, 1.2}),
	}
}

// alphabet poses A to Z from joint angles.
func alphabet() map[rune]stroke {
	letters := map[rune]stroke{}
	onFingertips(letters)
	onPalm(letters)
	onIndex(letters)
	handToHand(letters)
	return letters
}

// onFingertips adds the letters that point at the open base hand: the vowels, J and Y.
func onFingertips(letters map[rune]stroke) {
	open := base(spread(), turn{twist: 15, lean: 12}, vec{1.15, -1.85, 2})
	point := func(lean float64, on vec) pose {
		return touch(dominant(pointing(), turn{140, 15, lean}), indexTip, open, on.add(vec{-0.1, 0.02, 0.14}))
	}
	letters['A'] = stroke{point(58, open.at(thumbTip))}
	letters['E'] = stroke{point(52, open.at(indexTip))}
	letters['I'] = stroke{point(56, open.at(middleTip))}
	letters['O'] = stroke{point(60, open.at(ringTip))}
	letters['U'] = stroke{point(62, open.at(littleTip))}
	web := open.between(thumbKnuckle, indexKnuckle, 0.15)
	letters['Y'] = stroke{point(50, web)}
	letters['J'] = stroke{
		point(56, open.between(middleTip, middleMiddle, 0.2)), point(56, open.at(middleKnuckle)),
		point(58, open.between(thumbKnuckle, middleKnuckle, 0.2)), point(58, open.between(thumbKnuckle, thumbTip, 0.1)),
	}
}

// onPalm adds the letters that are laid on the flat base hand.
func onPalm(letters map[rune]stroke) {
	palm := base(flat(), turn{twist: 20, pitch: 10, lean: -52}, vec{0.55, -1.6, 2})
	centre := palm.place(vec{0, 0.58, 0.32})
	turned := base(flat(), turn{twist: 45, pitch: 22, lean: -33}, vec{0.8, -1.6, 2})
	letters['L'] = stroke{touch(dominant(pointing(), turn{175, -5, 50}), indexTip, turned, turned.place(vec{0, 0.62, 0.2}))}
	// M is turned flatter than N, so that its third finger shows.
	letters['M'] = stroke{touch(dominant(threeFingers(), turn{168, -5, 50}), middleTip, palm, centre)}
	letters['N'] = stroke{touch(dominant(twoFingers(), turn{150, -5, 50}), middleTip, palm, centre)}
	letters['V'] = stroke{touch(dominant(vee(), turn{160, -5, 50}), middleTip, palm, palm.place(vec{-0.3, 0.6, 0.34}))}
	letters['R'] = stroke{touch(dominant(hooked(), turn{95, 0, 12}), indexEnd, palm, palm.place(vec{-0.18, 0.45, 0.35}))}

	edge := base(flat(), turn{twist: 25, lean: -35}, vec{0.7, -1.35, 2})
	letters['T'] = stroke{touch(dominant(pointing(), turn{145, 10, 42}), indexTip, edge, edge.place(vec{-0.5, 0.25, 0.1}))}
	upright := base(flat(), turn{twist: 80, lean: 2}, vec{0.85, -1.6, 2})
	letters['Z'] = stroke{touch(dominant(bent(), turn{105, 0, 35}), middleTip, upright, upright.place(vec{0, 0.6, 0.26}))}

	tilted := base(flat(), turn{twist: 10, lean: 35}, vec{1.1, -1.9, 2})
	sweep := func(along float64) pose {
		return touch(dominant(flat(), turn{165, 0, 58}), middleKnuckle, tilted, tilted.place(vec{0, along, 0.55}))
	}
	letters['H'] = stroke{sweep(0.3), sweep(1.8)}
}

// onIndex adds the letters that are built on the base hand's index finger, and C, which is D without it.
func onIndex(letters map[rune]stroke) {
	post := base(fist().with(finger(2, 4, 3, 2)), turn{twist: 135, lean: 10}, vec{0.75, -1.9, 2})
	beside := vec{-0.16, 0, 0.05}
	curve := dominant(arc(), turn{82, 0, 34})
	letters['D'] = stroke{touch(curve, indexTip, post, post.at(indexTip).add(beside))}
	letters['P'] = stroke{touch(dominant(pinch(), turn{85, 0, 30}), indexTip, post, post.at(indexTip).add(beside))}
	letters['K'] = stroke{touch(dominant(hooked(), turn{120, 10, 80}), indexMiddle, post, post.at(indexMiddle).add(vec{-0.28, 0.05, 0.1}))}
	letters['C'] = stroke{{dominant(arc(), turn{80, 0, 12}).reaching(wrist, vec{-1.15, -1.3, 2}), base(fist(), turn{140, 20, 50}, vec{1.3, -2.8, 1.8})}}

	slant := base(pointing(), turn{110, 15, 42}, vec{1.35, -1.85, 2})
	letters['X'] = stroke{touch(dominant(pointing(), turn{110, 15, 42}), indexMiddle, slant, slant.at(indexEnd).add(vec{0.02, 0, 0.22}))}
	pair := base(twoFingers(), turn{142, 18, 60}, vec{1.3, -1.8, 2})
	letters['F'] = stroke{touch(dominant(twoFingers(), turn{142, 18, 60}), middleTip, pair, pair.at(middleMiddle).add(vec{0, 0.14, 0.22}))}
}

// handToHand adds the letters in which whole hands meet.
func handToHand(letters map[rune]stroke) {
	lens := base(ring(), turn{70, 0, 15}, vec{0.98, -1.55, 2})
	letters['B'] = stroke{touch(dominant(ring(), turn{70, 0, 15}), indexTip, lens, lens.at(indexTip).add(vec{-0.2, 0, 0}))}
	loop := base(ring(), turn{60, 0, 10}, vec{1.25, -1.4, 2})
	letters['Q'] = stroke{touch(dominant(fist().with(finger(2, 10, 40, 30)), turn{120, 10, 45}), indexTip, loop, loop.at(thumbTip).add(vec{0.12, 0.05, 0.15}))}

	under := base(fist(), turn{150, 40, 72}, vec{0.85, -2, 2})
	letters['G'] = stroke{touch(dominant(fist(), turn{150, 40, 72}), littleKnuckle, under, under.at(indexKnuckle).add(vec{-0.1, 0.28, 0.05}))}
	link := base(littleFinger(), turn{150, 15, 25}, vec{0.85, -1.6, 2})
	letters['S'] = stroke{touch(dominant(littleFinger(), turn{50, 15, 75}), littleTip, link, link.at(littleTip).add(vec{0, 0, 0.15}))}

	fan := base(spread(), turn{110, 10, 35}, vec{0.95, -1.75, 2})
	letters['W'] = stroke{touch(dominant(spread(), turn{110, 10, 35}), middleMiddle, fan, fan.at(middleMiddle).add(vec{0, 0.1, 0.05}))}
}
