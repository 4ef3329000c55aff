// For the infusion pump that comes with UML-VT, whose model.uml is not part of regraft.
The alarm can sound: EF Error_alarm_presentation :: Buzzer_Driver
Errors are shown: Error_alarm_presentation :: Error Analysis leads to Error_alarm_presentation :: LED_Driver
No sound without an alarm: Error_alarm_presentation :: Alarm precedes Error_alarm_presentation :: Buzzer_Driver
A pressed key is evaluated: key_edit :: key_pressed leads to key_edit :: logic_evaluation_driver
