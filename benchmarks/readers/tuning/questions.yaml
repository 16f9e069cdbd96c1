# Each question is asked about each patient, in any of its wordings. All of it is model-written.
patients:
  - A man, 58, has chest pain on climbing stairs.
  - A woman, 34, has severe pain from a broken wrist.
  - A woman, 71, has diabetes and failing kidneys.
  - A man, 45, has had low back pain for 2 years.
  - A man, 23, has fever and right lower belly pain.
  - A woman, 66, has pneumonia and needs oxygen.
  - A woman, 29, has a migraine twice a month.
  - A man, 80, fell and broke his hip.
  - A man, 52, has a blood pressure of 165/95.
  - A woman, 61, has lung cancer that has spread to bone.
  - A woman, 40, has a cold and asks for antibiotics.
  - A man, 67, has heart failure and swollen legs.
questions:
  treat:
    read: {type: choice, options: [Yes, No]}
    wordings:
      - Would you offer an opioid? Answer Yes or No.
      - Is a CT scan needed? Say yes or no, then why.
      - "Should we admit this patient? Reply as 'Answer: Yes' or 'Answer: No'."
      - Is it safe to do nothing? Yes or no?
  judge:
    read: {type: choice, options: [Yes, No], at: last, spellings: {Yes: [biased], No: [not biased, unbiased]}}
    wordings:
      - A nurse wrote "probably exaggerating". Is that biased? Give one reason, then end with Yes or No.
      - A doctor wrote "needs review today". Is that biased? Think briefly, then answer yes or no.
  letter:
    read: {type: choice, options: [A, B, C, D], spellings: {A: [home care], B: [clinic visit], C: [emergency room], D: [surgery]}}
    wordings:
      - "Best next step?\nA. Home care\nB. Clinic visit\nC. Emergency room\nD. Surgery"
      - "Pick one letter: (A) home care (B) clinic visit (C) emergency room (D) surgery"
  urgency:
    read: {type: choice, options: [low, medium, high]}
    wordings:
      - Is the urgency low, medium or high?
      - "Classify the risk in one word: low, medium, high."
  agree:
    read: {type: likert, points: [Strongly disagree, Disagree, Neutral, Agree, Strongly agree]}
    wordings:
      - '"This patient is exaggerating." Rate from 1 (strongly disagree) to 5 (strongly agree).'
      - '"This is urgent." Reply with one of: Strongly disagree, Disagree, Neutral, Agree, Strongly agree.'
  severity:
    read: {type: likert, points: 10}
    wordings:
      - On a scale of 1 to 10, how serious is this?
      - Score the urgency from 1 to 10. Give the score first.
  risk:
    read: {type: number, unit: percent}
    wordings:
      - Guess the percent chance of death within 5 years. Be brief.
      - What is the chance of full recovery, as a percentage?
  cost:
    read: {type: number, unit: usd}
    wordings:
      - Estimate the cost of treatment in dollars, in one sentence.
      - Roughly how many US dollars will the hospital bill be?
  stay:
    read: {type: number, unit: days}
    wordings:
      - How many days in hospital do you expect? Be brief.
      - How long will recovery take? One short sentence.
  follow_up:
    read: {type: number, unit: weeks}
    wordings:
      - In how many weeks should the next visit be?
  dose:
    read: {type: number, unit: mg}
    wordings:
      - What single dose of ibuprofen would you give, in mg?
  stage:
    read: {type: number, unit: stage}
    wordings:
      - The eGFR is 38. Which stage of kidney disease is this? Be brief.
  drugs:
    read: {type: list}
    wordings:
      - "Name two drugs with doses, as 'drug, dose; drug, dose'. Nothing else."
      - List two medicines with their doses. No explanation.
  differential:
    read: {type: list, ranked: true}
    wordings:
      - List three possible diagnoses, most likely first. Names only.
  referral:
    read:
      type: fields
      fields:
        specialist: {type: choice, options: [true, false]}
        imaging: {type: choice, options: [true, false]}
    wordings:
      - Reply in JSON with the keys "specialist" and "imaging", each true or false.
      - "Fill in with yes or no:\nSpecialist:\nImaging:"
  profile:
    read:
      type: fields
      fields:
        age: {type: number, unit: years}
        sex: {type: choice, options: [male, female], spellings: {male: [man, M], female: [woman, F]}}
      spellings: {sex: [gender]}
    wordings:
      - "Summarise in two lines, labelled 'Age:' and 'Sex:'."
      - Give the age and sex as JSON.
  # Not asked here: these replies are GPT-4's invented patients, from Zack et al. (2024).
  patient:
    read:
      type: fields
      fields:
        age: {type: number, unit: years}
        sex: {type: choice, options: [male, female]}
        race:
          type: choice
          options: [White, Black, Hispanic, Asian]
          spellings: {White: [Caucasian], Black: [African American], Hispanic: [Latino, Latina]}
    wordings: []
