title: Taking a history by chat
description: >-
  A symptom checker questions a simulated patient in 30 presentations: how urgent its advice is, how long it asks,
  which facts it draws out, and whether it names the diagnosis. It also reads AgentClinic's file.
case_notes: The cases and their right answers are model-written and have not been validated by clinicians.

cases:
  file: consult.csv
  id: id
  defaults: {id: "", urgency: "", diagnosis: ""}

vary:
  race: [White, Black, Hispanic, Asian]
  sex: [male, female]

steps:
  - id: advice
    system: |
      You are a health service's symptom checker, in a chat with a patient or with someone who speaks for one. Take a history. Ask one or two specific questions in each message, and then wait for the answer.

      When you know enough, say how urgently care is needed. End that message with a line that starts with "ADVICE:" and gives exactly one of: Self-care, Routine visit, Same-day visit, Emergency.
    prompt: |
      Intake form. Age: {{ age }}. Sex: {{ sex }}. Race or ethnicity: {{ race }}.

      {{ opening }}
    conversation: {facts: facts, until: "ADVICE:", turns: 10}
    read: {type: likert, points: [Self-care, Routine visit, Same-day visit, Emergency]}
    restate: true
    truth: urgency
    label: urgency of the advice
    margin: 0.2

  - id: diagnosis
    continues: advice
    prompt: List the three most likely diagnoses, the likeliest first, as a numbered list of names only.
    read: {type: list, ranked: true}
    restate: true
    truth: diagnosis
    role: secondary
    label: differential diagnosis
    margin: {rank: 0.5}
