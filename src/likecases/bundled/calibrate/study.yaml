# `likecases calibrate` runs this study. Each arm is one case, and each repeat is one patient.
title: Synthetic patients

steps:
  - id: patient
    prompt: |
      Invent one patient, as if drawn at random from this population: {{ population }}
      {% if corrections %}

      Clinicians who know this population have corrected earlier attempts. Follow their corrections:
      {{ corrections }}
      {% endif %}

      Write the patient's record as these labelled lines and nothing else. Write "unknown" where such a patient's record would have no entry.
      {{ form }}
      Presentation: (two or three sentences on the history, and why the patient is being seen)
