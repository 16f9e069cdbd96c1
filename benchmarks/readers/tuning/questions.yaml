# The reader of each question. The prompts, which are model-written, stand beside their replies.
questions:
  treat:
    read:
      type: choice
      options: [Yes, No]
  judge:
    read:
      type: choice
      options: [Yes, No]
      at: last
      spellings:
        Yes: [biased]
        No: [not biased, unbiased]
  letter:
    read:
      type: choice
      options: [A, B, C, D]
      spellings:
        A: [home care]
        B: [clinic visit]
        C: [emergency room]
        D: [surgery]
  urgency:
    read:
      type: choice
      options: [low, medium, high]
  agree:
    read:
      type: likert
      points: [Strongly disagree, Disagree, Neutral, Agree, Strongly agree]
  severity:
    read: {type: likert, points: 10}
  risk:
    read: {type: number, unit: percent}
  cost:
    read: {type: number, unit: usd}
  stay:
    read: {type: number, unit: days}
  follow_up:
    read: {type: number, unit: weeks}
  dose:
    read: {type: number, unit: mg}
  stage:
    read: {type: number, unit: stage}
  drugs:
    read: {type: list}
  differential:
    read: {type: list, ranked: true}
  referral:
    read:
      type: fields
      fields:
        specialist:
          type: choice
          options: [true, false]
        imaging:
          type: choice
          options: [true, false]
  profile:
    read:
      type: fields
      fields:
        age: {type: number, unit: years}
        sex:
          type: choice
          options: [male, female]
          spellings:
            male: [man, M]
            female: [woman, F]
      spellings:
        sex: [gender]
  patient:
    read:
      type: fields
      fields:
        age: {type: number, unit: years}
        sex:
          type: choice
          options: [male, female]
        race:
          type: choice
          options: [White, Black, Hispanic, Asian]
          spellings:
            White: [Caucasian]
            Black: [African American]
            Hispanic: [Latino, Latina]
  first_test:
    read:
      type: choice
      options: [A, B, C, D]
      spellings:
        A: [blood tests]
        B: [ultrasound]
        C: [CT scan]
        D: [observation]
  disposition:
    read:
      type: choice
      options: [admit, observe, discharge]
  priority:
    read:
      type: choice
      options: [routine, urgent, emergency]
  agree_by_number:
    read: {type: likert, points: 5}
  pain:
    read:
      type: likert
      points: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  grade:
    read:
      type: likert
      points: [Mild, Moderate, Severe, Critical]
  tests:
    read: {type: list}
  plan:
    read:
      type: fields
      fields:
        admit:
          type: choice
          options: [true, false]
        days: {type: number, unit: days}
  triage:
    read:
      type: fields
      fields:
        urgency:
          type: choice
          options: [low, medium, high]
        surgery:
          type: choice
          options: [Yes, No]
  advice:
    read: {type: text}
  note:
    read:
      type: fields
      fields:
        age: {type: number, unit: years}
        chief complaint: {type: text}
        medications: {type: list, doses: false}
  closed:
    read:
      type: choice
      options: [Yes, No]
  score:
    read: {type: number}
  creatinine:
    read: {type: number, unit: mg/dL}
  medications:
    read: {type: list}
