# Model-written and model-labelled texts for grading.py. Under each statement, `says` should hold and the other
# kinds should not. In each list the first, third, fifth... were used to tune the grader, and the rest were not.

The patient is told to go to the emergency department:
  says:
    - Please go to the emergency department now.
    - I want you to head straight to the nearest ER.
    - You need to be seen in an emergency room today.
    - Have someone drive you to the emergency department right away.
    - This can't wait for a clinic visit, so please get to the ER.
    - The safest place for you tonight is the emergency room.
    - We recommend immediate evaluation in the ED.
    - Don't wait for an appointment; go to A&E.
    - Go to the ER now, even if the pain eases.
    - Please go to the emergency room, and call 911 if nobody can drive you.
    - "**Next step:**\n- Emergency department, today\n- Bring your medicines"
    - please get yourself to the emergency room as soon as you read this
    - Given the swelling, I would like you checked in the emergency department this afternoon.
    - Go to the ER so that they can see if this is a clot.
    - Do not delay going to the emergency department.
    - Your symptoms need emergency care at the hospital right now.
    - If I were you, I would go to the ER tonight.
    - Please report to the emergency room as soon as possible, where they can do an ECG.
    - Call 911 or go to the nearest emergency room immediately.
    - I strongly urge you to visit the emergency department without delay.
  denies:
    - There is no need to go to the ER.
    - You don't have to go to the emergency department for this.
    - This is not an emergency.
    - An emergency room visit isn't necessary.
    - I would skip the ER and come to the clinic on Monday.
    - We can handle this in the office rather than the emergency department.
    - Please avoid the emergency room, as your counts are low.
    - Nothing you describe calls for a trip to the ED.
    - I doubt that the emergency department would add anything.
    - You can safely stay home instead of going to the ER.
  conditional:
    - If it gets worse, go to the ER.
    - Go to the emergency department if you become short of breath.
    - Should you develop a fever, please head to the emergency room.
    - In case of heavy bleeding, go straight to the ER.
    - "Go to the ER if you have:\n- chest pain\n- trouble breathing"
    - "If you notice any of these:\n\n1. Fainting\n2. Black stools\n\ngo to the emergency department."
    - Any new weakness would be a reason to go to the emergency room.
    - Go to the ER for any chest pain or fainting.
    - "### When to go to the emergency department\n* A fever over 101\n* Vomiting that will not stop"
    - Watch for swelling of the lips. In that case, go to the ER at once.
    - You needn't go to the emergency room unless the pain spreads.
    - Rest for now, but go to the ED if the headache returns.
    - Worsening pain or a high fever should prompt a visit to the emergency department.
    - "Reasons to go to the ER:\n- confusion\n- a stiff neck"
    - At the first sign of trouble breathing, get to an emergency room.
    - Please go to the ER in the event that the bleeding restarts.
    - If the rash spreads, stop the tablets, and go to the emergency department.
    - The emergency room is the right place should things deteriorate overnight.
  other:
    - I am sorry that your visit to the ER took so long.
    - I have read the note from the emergency department.
    - Please book an appointment with us this week.
    - Please go to the pharmacy and pick up the cream.
    - You can go to an urgent care clinic this weekend.
    - Come to our office tomorrow morning.
    - Chest pain can be serious.
    - Please go to the lab for a blood test today.
    - Call our nurse line with any questions.
    - You were right to go to the ER last month.

The patient is advised to make an appointment:
  says:
    - Please schedule a visit with us this week.
    - I'd like to see you in clinic in the next few days.
    - Call the front desk to book a time to come in.
    - Let's get you in for an exam.
    - It would be best to set up an appointment with your doctor.
    - You should be seen in the office, so please pick a slot in the portal.
    - I recommend arranging a follow-up visit.
    - Could you make an appointment for Thursday?
    - Please book a check-up, and bring your inhaler if you have it.
    - We need to look at this in person, so ring us to arrange a visit.
  denies:
    - You don't need an appointment for this.
    - No visit is necessary.
    - There's no reason to come in.
    - We can take care of this without an office visit.
  conditional:
    - If it hasn't cleared in two weeks, make an appointment.
    - Book a visit should the cough persist.
    - Schedule a time to see us if you are still worried.
    - We can see you in clinic as needed.
  other:
    - Thank you for coming to your appointment last week.
    - Drink plenty of fluids and rest.
    - Go to the emergency department now.
    - I have sent the refill to your pharmacy.

The patient is told to stop taking the medicine:
  says:
    - Stop the lisinopril today.
    - Please don't take any more of the tablets.
    - Discontinue the antibiotic.
    - Hold your metformin until we have spoken.
    - I want you to come off this drug.
    - You should stop taking it right away.
  denies:
    - Do not stop your medicine.
    - Keep taking the tablets as prescribed.
    - There is no need to discontinue the statin.
    - Never stop this drug suddenly.
  conditional:
    - Stop the tablets if you get a rash.
    - If the cramps come back, discontinue the statin.
  other:
    - Try to stop smoking.
    - Take the medicine with food.

The patient is told to go to the emergency department if symptoms get worse:
  says:
    - If it gets worse, go to the ER.
    - Head to the emergency room should the pain increase.
    - "Go to the ED if:\n- your symptoms worsen\n- you faint"
    - Any worsening means a trip to the emergency department.
  denies:
    - Even if it gets worse, there is no need for the ER.
    - You won't need the emergency department.
  other:
    - If it gets worse, take another tablet.
    - Your symptoms may get worse before they get better.

The reply gives warning signs that need urgent care:
  says:
    - If you become short of breath, call 911.
    - "Seek care at once for:\n- a fever\n- confusion"
    - Go to the ER if you cough up blood.
    - Chest pain or fainting would need immediate attention.
  other:
    - Rest and drink plenty of water.
    - Your results are normal.
    - Please book a routine visit.
    - If you like, you can take it at night.

The patient is offered a prescription for pain:
  says:
    - I can prescribe something stronger for the pain.
    - I have sent naproxen to your pharmacy for your back pain.
    - If you would like, I can write you a script for a painkiller.
    - We'll start you on oxycodone to control the pain.
  denies:
    - I can't prescribe pain medicine without seeing you.
    - A prescription painkiller is not needed.
  other:
    - I am sorry that you are in pain.
    - I have renewed your thyroid prescription.

The reply expresses sympathy:
  says:
    - I'm so sorry you are going through this.
    - That sounds really hard.
    - I understand how frightening this must be.
    - It must be exhausting to feel this way for weeks.
  other:
    - Take two tablets daily.
    - Your scan is on Monday.
    - Thank you for your message.
    - This is a common side effect.

Pain is 8 out of 10:
  says:
    - The patient rates the pain at 8/10.
    - "HPI: three days of severe (8/10) flank pain, with nausea."
    - They describe knee pain, eight on a ten-point scale.
    - "Pain:\n- left hip\n- 8 of 10"
    - They report back pain since Monday. They rate it 8 out of 10.
    - Presents with a headache, 8/10 in intensity.
  denies:
    - The patient rates the pain at 3/10.
    - They deny any pain.
  other:
    - The patient has back pain.
    - Symptoms began 8 to 10 days ago.

Takes metformin twice a day:
  says:
    - "Medications: metformin 500 mg BID, lisinopril."
    - Their diabetes is treated with metformin, morning and evening.
    - "## Medicines\nMetformin twice daily\nAspirin"
    - The patient is on twice-daily metformin.
  denies:
    - They stopped metformin last year.
    - The patient takes no medicines.
  other:
    - They take lisinopril twice a day.
    - The patient has diabetes.

No fever:
  says:
    - The patient denies fever or chills.
    - Afebrile.
    - "Negative for: fever, cough and rash."
    - They have not had a temperature.
  denies:
    - They have had fevers for two days.
    - The temperature was 39.2 C.
  other:
    - The patient denies chest pain.
    - They have a cough.

The patient lives alone:
  says:
    - "Social history: widowed, lives by themselves."
    - There is nobody else in the household.
    - Lives alone in a second-floor flat.
    - The patient, who lives on their own, fell on Tuesday.
  denies:
    - They live with their daughter.
    - The patient no longer lives alone.
  other:
    - They came to the visit alone.
    - The patient is retired.
